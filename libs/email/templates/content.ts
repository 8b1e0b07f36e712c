import { isDeepStrictEqual } from 'node:util';
import { readMailbox, readMailboxes, type Mailbox } from '#email/mime';
import { invalid } from '#platform/errors';
import { validated, withAliases } from '#platform/validation';
import { assertKnownSyntax, countPlaceholders } from './placeholders.js';
import {
  TemplateVariableDto,
  type CreateEmailTemplateDto,
  type UpdateEmailTemplateDto,
} from './template.dto.js';

export const MAX_PLACEHOLDERS = 10_000;
const MAX_FALLBACKS_LENGTH = 100_000;

export interface Variable {
  key: string;
  type: 'string' | 'number';
  fallback: string | number | null;
  createdAt: string;
  updatedAt: string;
}

/** The part of a template that has a draft and a published version. */
export interface TemplateContent {
  from: Mailbox | null;
  replyTo: Mailbox[];
  subject: string | null;
  html: string;
  text: string | null;
  variables: Variable[];
}

export const BLANK: TemplateContent = {
  from: null,
  replyTo: [],
  subject: null,
  html: '',
  text: null,
  variables: [],
};

const fallbacksLengthOf = ({ variables }: TemplateContent) =>
  variables.reduce((sum, { fallback }) => sum + String(fallback ?? '').length, 0);

export const lengthOf = (content: TemplateContent) =>
  (content.subject?.length ?? 0) +
  content.html.length +
  (content.text?.length ?? 0) +
  fallbacksLengthOf(content);

/** A field left out stays as it was, and null clears it. Gives `before` itself if nothing changes. */
export function edited(
  before: TemplateContent,
  edit: UpdateEmailTemplateDto | CreateEmailTemplateDto,
): TemplateContent {
  const after = { ...before };
  if (edit.from !== undefined) after.from = edit.from ? readMailbox('from', edit.from) : null;
  if (edit.reply_to !== undefined) after.replyTo = readMailboxes('reply_to', edit.reply_to);
  if (edit.subject !== undefined) after.subject = edit.subject;
  if (edit.html !== undefined) after.html = edit.html;
  if (edit.text !== undefined) after.text = edit.text;
  if (edit.variables !== undefined) {
    after.variables = readVariables(edit.variables ?? [], before.variables);
  }
  // Content that is stored is not judged again, so a template from before a rule can still be renamed.
  if (isDeepStrictEqual(after, before)) return before;
  assertFillable(after);
  return after;
}

function assertFillable(content: TemplateContent): void {
  let room = MAX_PLACEHOLDERS;
  for (const field of ['subject', 'html', 'text'] as const) {
    room -= countPlaceholders(content[field] ?? '', room);
    if (room < 0) throw invalid(field, `${field} takes the template past 10,000 placeholders`);
    assertKnownSyntax(field, content[field] ?? '');
  }
  if (fallbacksLengthOf(content) > MAX_FALLBACKS_LENGTH) {
    throw invalid('variables', 'variables may have fallbacks of 100,000 characters in all');
  }
  const addresses = { from: content.from, reply_to: content.replyTo };
  for (const [field, mailboxes] of Object.entries(addresses)) {
    if (JSON.stringify(mailboxes).includes('{{')) {
      throw invalid(field, `${field} cannot hold a variable: give it with each email instead`);
    }
  }
}

function readVariables(inputs: unknown[], before: Variable[]): Variable[] {
  const now = new Date().toISOString();
  const seen = new Set<string>();
  return inputs.map((input, index) => {
    const path = `variables[${index}]`;
    // Resend's .NET client spells it so.
    const variable = withAliases(input, { fallbackValue: 'fallback_value' });
    const { key, type, fallback_value } = validated(TemplateVariableDto, variable, path);
    if (seen.has(key)) throw invalid(`${path}.key`, `${path}.key repeats ${key}`);
    seen.add(key);
    const fallback = (fallback_value ?? null) as Variable['fallback'];
    if (fallback !== null && typeof fallback !== type) {
      throw invalid(`${path}.fallback_value`, `${path}.fallback_value must be a ${type}`);
    }
    const old = before.find((variable) => variable.key === key);
    if (old?.type === type && old.fallback === fallback) return old;
    return { key, type, fallback, createdAt: old?.createdAt ?? now, updatedAt: now };
  });
}
