import {
  CaseTag,
  Context,
  Liquid,
  LiquidError,
  Output,
  ParseError,
  Parser,
  toValue,
  toValueSync,
  TypeGuards,
  type Emitter,
  type Template,
  type TopLevelToken,
} from 'liquidjs';
import { lineAt, Unprintable } from './fault.js';
import { isEmpty, LETTER_FILTERS, LETTER_OPERATORS, matchNumbersAsText } from './liquid-rules.js';

/** Unicode reserves these for a program's own use, and no font prints them, so no input has one. */
export const SLOT = /\uFDD0(\d+)\uFDD1/g;
export const PAGE_BREAK = '\uFDD2';

const MAX_LETTER_CHARACTERS = 200_000;
/** The others read files, or write a value straight into the Markdown. */
const TAGS = 'if unless case for break continue assign capture comment raw # pagebreak'.split(' ');
const TAG_ALONE_ON_LINE = /^[ \t]*(\{%(?:(?!%\}).)*?)(-?%\})[ \t]*\n/gm;

/** One letter's Markdown, with a numbered slot wherever a value goes. */
export class Draft implements Emitter {
  buffer = '';
  readonly values: { field: string; text: string }[] = [];
  private length = 0;

  write(markdown: string): void {
    this.buffer += markdown;
    this.count(markdown);
  }

  writeValue(field: string, text: string): void {
    this.buffer += `\uFDD0${this.values.push({ field, text }) - 1}\uFDD1`;
    this.count(text);
  }

  private count(text: string): void {
    if ((this.length += text.length) <= MAX_LETTER_CHARACTERS) return;
    throw new Unprintable(`The letter is longer than ${MAX_LETTER_CHARACTERS} characters`);
  }
}

class Field extends Output {
  private readonly name = this.token.content.replace(/\s*\|[^]*/, '');
  private readonly mayBeEmpty = this.value.filters.some(
    ({ name, args }) => name === 'default' && TypeGuards.isQuotedToken(args[0]),
  );

  override *render(context: Context, emitter: Emitter): Generator<unknown, void, unknown> {
    const value: unknown = toValue(yield this.value.value(context, false));
    if (isEmpty(value)) {
      if (this.mayBeEmpty) return;
      throw new Unprintable(`{{ ${this.token.content} }} is empty and has no default`);
    }
    const text = [value].flat().map(String).join(', ');
    // Inside `capture`, the whole text becomes a value.
    if (emitter instanceof Draft) emitter.writeValue(this.name, text);
    else emitter.write(text);
  }
}

class LetterParser extends Parser {
  override parseToken(token: TopLevelToken, rest: TopLevelToken[]) {
    const parsed = super.parseToken(token, rest);
    if (parsed instanceof CaseTag) matchNumbersAsText(parsed);
    if (!(parsed instanceof Output)) return parsed;
    // Liquid would read `{{ name suffix }}` as `{{ name }}`.
    if (parsed.value.initial.postfix.length !== 1) {
      const message = `expected one field name, without spaces, in ${token.getText()}`;
      throw new ParseError(new Error(message), token);
    }
    return new Field(parsed.token, liquid);
  }
}

const liquid = new Liquid({
  strictFilters: true,
  jsTruthy: true,
  operators: LETTER_OPERATORS,
  timezoneOffset: 0,
  locale: 'en-US',
  memoryLimit: 1_000_000,
});
liquid.registerTag('pagebreak', { render: () => `\n\n${PAGE_BREAK}\n\n` });
for (const name of Object.keys(liquid.tags)) {
  if (!TAGS.includes(name)) Reflect.deleteProperty(liquid.tags, name);
}
for (const { name, filter } of LETTER_FILTERS) liquid.registerFilter(name, filter);

function withLine<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!LiquidError.is(error)) throw error;
    const message = error.message.replace(/, line:\d+, col:\d+$/, '');
    throw new Unprintable(`${message} (line ${lineAt(error.token.input, error.token.begin)})`);
  }
}

/** The Liquid in a template's body. It settles the conditions, and keeps values out of the Markdown. */
export class Merge {
  /** The recipient's fields that the body reads. */
  readonly fields: string[];
  private readonly parts: Template[];
  private readonly blanks: Record<string, string>;

  constructor(body: string) {
    // A tag on its own line must leave no blank line, which would end a table or an address.
    // Moving the line break into the tag keeps the line numbers right.
    const source = body.replace(TAG_ALONE_ON_LINE, '$1\n$2');
    this.parts = withLine(() => new LetterParser(liquid).parse(source));
    this.fields = liquid.globalVariablesSync(this.parts, { partials: false });
    this.blanks = Object.fromEntries(this.fields.map((field) => [field, '']));
  }

  draft(values: Record<string, unknown>): Draft {
    const draft = new Draft();
    const context = new Context({ ...values }, liquid.options, {
      sync: true,
      globals: this.blanks,
    });
    withLine(
      () => toValueSync(liquid.renderer.renderTemplates(this.parts, context, draft)) as unknown,
    );
    return draft;
  }
}
