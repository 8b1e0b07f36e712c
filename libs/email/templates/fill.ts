import escapeHtml from 'escape-html';
import { textFromHtml } from '#email/mime';
import { invalid } from '#platform/errors';
import { sumOf } from '#platform/units';
import type { ParsedTemplate } from './parsed-template.js';
import type { ParsedText, Placeholder } from './placeholders.js';

const MAX_ADDED_LENGTH = 5_000_000;
/** Making text of HTML costs a hundred times as much as copying it. */
const MAX_CONVERTED_LENGTH = 100_000;
const FIELDS = ['subject', 'html', 'text'] as const;

type Field = (typeof FIELDS)[number];

/** Pays for a step of work and then runs it. It may delay the step, or refuse it by throwing. */
export type Spend = <T>(
  cost: { placeholders?: number; characters?: number },
  step: () => T,
) => Promise<T>;

/**
 * Puts values, or else fallbacks, in place of the placeholders. A value is never read as one. Each
 * step is paid for first: finding the values, encoding each of them once, and joining the texts.
 */
export async function fill(
  template: ParsedTemplate,
  given: Record<string, unknown>,
  spend: Spend,
  path = 'template.variables',
) {
  const values = new Values(template, given, path);
  const texts = FIELDS.flatMap((field) => (template[field] ? { field, ...template[field] } : []));
  let literalLength = sumOf(texts, (text) => text.literalLength);
  let added = 0;
  const add = (key: string, length: number) => {
    added += length;
    if (added > MAX_ADDED_LENGTH) throw values.refusal(key, 'makes the values add up to over 5 MB');
  };

  const uses: { field: Field; placeholder: Placeholder; count: number; length: number }[] = [];
  await spend({ placeholders: sumOf(texts, (text) => text.placeholderCount) }, () => {
    for (const { field, counts } of texts) {
      for (const [placeholder, count] of counts) {
        const { key, mayBeProse, written } = placeholder;
        if (mayBeProse && !values.has(key)) {
          literalLength += count * written.length;
          continue;
        }
        const { length } = values.of(key);
        add(key, count * length);
        uses.push({ field, placeholder, count, length });
      }
    }
  });

  const fillings = new Map<Placeholder, string>();
  const addedBeforeEncoding = added;
  await spend({ characters: literalLength + added }, () => {
    for (const { field, placeholder, count, length } of uses) {
      const filling = values.encoded(placeholder, field);
      add(placeholder.key, count * Math.max(0, filling.length - length));
      fillings.set(placeholder, filling);
    }
  });

  const join = ({ parts }: ParsedText) =>
    parts
      .map((part) => (typeof part === 'string' ? part : (fillings.get(part) ?? part.written)))
      .join('');
  const { subject, html, text } = template;
  return spend({ characters: added - addedBeforeEncoding }, () => ({
    subject: subject && join(subject),
    html: join(html),
    text: text && join(text),
  }));
}

/** One email's values, checked and written as each place needs them. */
class Values {
  private readonly converted = new Map<string, string>();
  private convertedLength = 0;

  constructor(
    private readonly template: ParsedTemplate,
    private readonly given: Record<string, unknown>,
    private readonly path: string,
  ) {}

  refusal(key: string, fault: string) {
    // A key that is not declared can be as long as the template, and a batch would repeat it.
    const field = `${this.path}.${key.slice(0, 100)}`;
    return invalid(field, `${field} ${fault}`);
  }

  has(key: string): boolean {
    return this.template.variables.has(key) || Object.hasOwn(this.given, key);
  }

  of(key: string): string {
    const declared = this.template.variables.get(key);
    const value =
      (Object.hasOwn(this.given, key) ? this.given[key] : null) ?? declared?.fallback ?? null;
    if (value === null) {
      throw this.refusal(key, 'needs a value, as the template has no fallback for it');
    }
    if (typeof value === 'number') return String(value);
    if (declared?.type === 'number') throw this.refusal(key, 'must be a number');
    if (typeof value !== 'string') throw this.refusal(key, 'must be a string or a number');
    return value;
  }

  encoded({ key, takesHtml, isUrlComponent, scheme }: Placeholder, field: Field): string {
    if (takesHtml && field === 'html') return this.of(key);
    let text = this.plainText(key);
    if (isUrlComponent) text = encodeURIComponent(text);
    if (scheme && !/^https?:\/\//i.test(text)) text = scheme + text;
    if (field === 'html') return escapeHtml(text);
    return field === 'subject' ? text.replace(/[\r\n]+/g, ' ') : text;
  }

  /** A value that is HTML reads as its text in every place that does not take HTML. */
  private plainText(key: string): string {
    const value = this.of(key);
    const { htmlKeys, variables } = this.template;
    if (!htmlKeys.has(key)) return value;
    const known =
      value === variables.get(key)?.fallback ? htmlKeys.get(key) : this.converted.get(key);
    if (known !== undefined) return known;

    this.convertedLength += value.length;
    if (this.convertedLength > MAX_CONVERTED_LENGTH) {
      throw this.refusal(
        key,
        'is HTML that the template also shows as plain text, and such values may have 100,000 characters in all',
      );
    }
    const text = textFromHtml(value);
    this.converted.set(key, text);
    return text;
  }
}
