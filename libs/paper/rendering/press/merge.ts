import {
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
  type Operators,
  type Template,
  type TopLevelToken,
} from 'liquidjs';
import { LiquidBudget, MAX_LETTER_CHARACTERS, OverBudget } from './budget.js';
import { DEFAULT_CONVENTIONS, Unprintable, type LetterValues, type Wording } from './job.js';
import { dateAt } from './liquid/dates.js';
import { partsRead } from './liquid/parts-read.js';
import { RELEASED_RULES } from './liquid/released-rules.js';
import { LETTER_RULES, type FilterHandler, type Rules } from './liquid/rules.js';
import { fieldOf, isEmpty, Sample, type Setting } from './liquid/values.js';

/** Unicode reserves these for a program's own use, and no font prints them, so no input has one. */
export const SLOT = /\uFDD0(\d+)\uFDD1/g;
export const PAGE_BREAK = '\uFDD2';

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
    throw new OverBudget(`The letter is longer than ${MAX_LETTER_CHARACTERS} characters`);
  }
}

class Field extends Output {
  private readonly name = this.token.content.replace(/\s*\|[^]*/, '');
  private readonly mayBeEmpty = this.value.filters.some(
    ({ name, args }) => name === 'default' && TypeGuards.isQuotedToken(args[0]),
  );

  constructor(
    token: Output['token'],
    liquid: Liquid,
    private readonly rules: Rules,
  ) {
    super(token, liquid);
  }

  override *render(context: Context, emitter: Emitter): Generator<unknown, void, unknown> {
    const value: unknown = toValue(yield this.value.value(context, false));
    if (isEmpty(value)) {
      if (this.mayBeEmpty) return;
      throw new Unprintable(`{{ ${this.token.content} }} is empty and has no default`);
    }
    const text = this.rules.textOf(value, this.name, context);
    // Inside `capture`, the whole text becomes a value.
    if (emitter instanceof Draft) emitter.writeValue(this.name, text);
    else emitter.write(text);
  }
}

class LetterParser extends Parser {
  constructor(
    readonly engine: Liquid,
    private readonly rules: Rules,
  ) {
    super(engine);
  }

  override parseToken(token: TopLevelToken, rest: TopLevelToken[]) {
    const given = super.parseToken(token, rest);
    const parsed = given instanceof Output ? this.fieldOf(given) : given;
    this.rules.adapt(parsed, this.engine);
    return parsed;
  }

  private fieldOf({ token, value }: Output): Field {
    // Liquid would read `{{ name suffix }}` as `{{ name }}`.
    if (value.initial.postfix.length !== 1) {
      const message = `expected one field name, without spaces, in ${token.getText()}`;
      throw new ParseError(new Error(message), token);
    }
    return new Field(token, this.engine, this.rules);
  }
}

const budgetOf = (context: Context) => context.getRegister<LiquidBudget>('budget');

/** These take no longer on a long list, and a loop over it may call them in each turn. */
const READ_NO_WHOLE_LIST = new Set(['size', 'first', 'last']);

const budgetedFilter = (name: string, filter: FilterHandler): FilterHandler =>
  function (input: unknown, ...args: unknown[]) {
    const isQuick = Array.isArray(input) && READ_NO_WHOLE_LIST.has(name);
    budgetOf(this.context).spendOnCall(isQuick ? args : [input, ...args]);
    return filter.call(this, input, ...args) as unknown;
  };

/** Liquid gives an operator the context after its one or two operands. */
const budgetedOperator =
  (operator: Operators[string]) =>
  (...args: unknown[]) => {
    budgetOf(args.at(-1) as Context).spendOnCall(args);
    return Reflect.apply(operator, undefined, args) as boolean;
  };

function parserFor(rules: Rules): LetterParser {
  const liquid = new Liquid({
    strictFilters: true,
    jsTruthy: true,
    operators: Object.fromEntries(
      Object.entries(rules.operators).map(([sign, operator]) => [sign, budgetedOperator(operator)]),
    ),
    timezoneOffset: 0,
    locale: 'en-US',
  });
  liquid.registerTag('pagebreak', { render: () => `\n\n${PAGE_BREAK}\n\n` });
  for (const name of Object.keys(liquid.tags)) {
    if (!TAGS.includes(name)) Reflect.deleteProperty(liquid.tags, name);
  }
  for (const [name, filter] of Object.entries(rules.filters)) {
    liquid.registerFilter(name, budgetedFilter(name, filter));
  }
  return new LetterParser(liquid, rules);
}

const PARSER = parserFor(LETTER_RULES);
const RELEASED_PARSER = parserFor(RELEASED_RULES);

function withLine<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!LiquidError.is(error)) throw error;
    const message = error.message.replace(/, line:\d+, col:\d+$/, '');
    const line = error.token.input.slice(0, error.token.begin).split('\n').length;
    const Fault = error.originalError instanceof OverBudget ? OverBudget : Unprintable;
    throw new Fault(`${message} (line ${line})`);
  }
}

/** The Liquid in a template's body. It settles the conditions, and keeps values out of the Markdown. */
export class Merge {
  /** The recipient's fields that the body reads. */
  readonly fields: string[];
  private readonly parts: Template[];
  private readonly blanks: Record<string, string>;
  private readonly liquid: Liquid;
  private readonly setting: Setting;

  constructor(
    body: string,
    private readonly wording: Wording,
  ) {
    const parser = wording.conventions ? PARSER : RELEASED_PARSER;
    const now = dateAt(wording.now / 1000, 'instant');
    this.liquid = parser.engine;
    this.setting = { ...(wording.conventions ?? DEFAULT_CONVENTIONS), now };
    // A tag on its own line must leave no blank line, which would end a table or an address.
    // Moving the line break into the tag keeps the line numbers right.
    const source = body.replace(TAG_ALONE_ON_LINE, '$1\n$2');
    this.parts = withLine(() => parser.parse(source));
    this.fields = this.liquid.globalVariablesSync(this.parts, { partials: false });
    this.blanks = Object.fromEntries(this.fields.map((field) => [field, '']));
  }

  /** What the body reads inside those fields, such as `lines.amount`. */
  get innerFields(): string[] {
    return partsRead(this.parts, this.fields);
  }

  draft(letter: LetterValues, budget = new LiquidBudget()): Draft {
    const { liquid } = this;
    const draft = new Draft();
    const context = new Context(this.scopeOf(letter), liquid.options, {
      sync: true,
      globals: this.blanks,
    });
    Object.assign(context, { renderLimit: budget.renderLimit, memoryLimit: budget.memoryLimit });
    context.setRegister('budget', budget);
    context.setRegister('setting', this.setting);
    withLine(
      () => toValueSync(liquid.renderer.renderTemplates(this.parts, context, draft)) as unknown,
    );
    return draft;
  }

  private scopeOf({ fields, meanings, sample }: LetterValues): object {
    if (!this.wording.conventions) return { ...fields };
    for (const name of this.fields) {
      const lost = meanings && !Object.hasOwn(fields, name) && Object.hasOwn(meanings, name);
      const meaning = lost ? meanings[name] : undefined;
      if (meaning && 'unclear' in meaning) {
        throw new Unprintable(`${name} has no value: ${meaning.unclear}`);
      }
    }
    const samples = sample
      ? this.fields.map((name) => [name, new Sample(name, this.setting.now)])
      : [];
    const given = Object.entries(fields).map(([name, value]) => {
      return [name, fieldOf(name, value, meanings)];
    });
    return Object.fromEntries([...samples, ...given]) as object;
  }
}
