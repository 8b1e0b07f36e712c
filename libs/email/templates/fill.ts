import escapeHtml from 'escape-html';
import { invalid } from '#platform/errors';
import type { TemplateContent } from './content.js';

const MAX_ADDED_LENGTH = 5_000_000;
const PLACEHOLDER = /\{\{\{ *(\w+) *\}\}\}|\{\{ *(\w+) *\}\}/g;
// Blocks, partials, paths and filters, which would otherwise reach the reader as they are written.
const OTHER_SYNTAX = /\{\{\{(?!\{| *\w+ *\}\}\})[^}]{0,40}|\{\{ *[#/>] *[a-z][^}]{0,40}/i;

type Texts = Pick<TemplateContent, 'subject' | 'html' | 'text'>;

/**
 * Puts values, or else fallbacks, in place of `{{{KEY}}}`. It is one pass, so a value is never read
 * as a placeholder. `{{KEY}}` counts only for a key that is declared or given, as it may be prose.
 */
export function fill(
  content: TemplateContent,
  values: Record<string, unknown>,
  path = 'template.variables',
): Texts {
  const refusal = (key: string, fault: string) =>
    invalid(`${path}.${key}`, `${path}.${key} ${fault}`);
  const declared = new Map(content.variables.map((variable) => [variable.key, variable]));
  const given = new Map(Object.entries(values));

  const valueOf = (key: string): string => {
    const value = given.get(key) ?? declared.get(key)?.fallback ?? null;
    if (value === null) throw refusal(key, 'needs a value, as the template has no fallback for it');
    if (typeof value === 'number') return String(value);
    if (declared.get(key)?.type === 'number') throw refusal(key, 'must be a number');
    if (typeof value !== 'string') throw refusal(key, 'must be a string or a number');
    return value;
  };

  let added = 0;
  const fillIn = (text: string, encode = (value: string) => value) =>
    text.replace(PLACEHOLDER, (whole, triple?: string, double?: string) => {
      const key = triple ?? double ?? '';
      if (double && !declared.has(key) && !given.has(key)) return whole;
      const value = encode(valueOf(key));
      added += value.length;
      if (added > MAX_ADDED_LENGTH) throw refusal(key, 'makes the values add up to over 5 MB');
      return value;
    });

  return {
    subject: content.subject && fillIn(content.subject, (value) => value.replace(/[\r\n]+/g, ' ')),
    html: fillIn(content.html, escapeHtml),
    text: content.text && fillIn(content.text),
  };
}

export function assertFillable(content: TemplateContent): void {
  for (const field of ['subject', 'html', 'text'] as const) {
    const [found] = OTHER_SYNTAX.exec(content[field] ?? '') ?? [];
    if (found) {
      const start = found.toWellFormed();
      throw invalid(field, `${field} holds "${start}", but only {{{KEY}}} is supported`);
    }
  }
  const addresses = { from: content.from, reply_to: content.replyTo };
  for (const [field, mailboxes] of Object.entries(addresses)) {
    if (JSON.stringify(mailboxes).includes('{{')) {
      throw invalid(field, `${field} cannot hold a variable: give it with each email instead`);
    }
  }
}
