import { readMailbox, readMailboxes, type Mailbox } from '#email/mime';
import { invalid } from '#platform/errors';
import { validated } from '#platform/validation';
import { assertFillable } from './fill.js';
import {
  TemplateVariableDto,
  type CreateEmailTemplateDto,
  type UpdateEmailTemplateDto,
} from './template.dto.js';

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

/** A field left out stays as it was, and null clears it. */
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
  assertFillable(after);
  return after;
}

function readVariables(inputs: unknown[], before: Variable[]): Variable[] {
  const now = new Date().toISOString();
  const seen = new Set<string>();
  return inputs.map((input, index) => {
    const path = `variables[${index}]`;
    const { key, type, fallback_value } = validated(TemplateVariableDto, input, path);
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
