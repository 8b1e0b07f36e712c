import { Not } from 'typeorm';
import type { Transaction } from '#platform/database';
import { newId } from '#platform/ids';
import { validated } from '#platform/validation';
import { BLANK, edited } from './content.js';
import { EmailTemplate } from './email-template.entity.js';
import { assertNotAnId, PUBLISHING } from './email-templates.js';
import { CreateEmailTemplateDto } from './template.dto.js';

interface AdoptedTemplate {
  id: string;
  createdAt: Date;
  /** As for `POST /templates`. */
  body: unknown;
  publish: boolean;
}

const lock = { mode: 'pessimistic_write' } as const;

/**
 * Stores a template from another service under the id that it has there, or brings it up to date. It
 * goes without its alias if another template has that.
 */
export async function adoptTemplate(
  { manager }: Transaction,
  accountId: string,
  { id, createdAt, body, publish }: AdoptedTemplate,
): Promise<void> {
  const dto = validated(CreateEmailTemplateDto, body);
  assertNotAnId(dto.alias);
  const where = { accountId, id };
  const before = await manager.findOne(EmailTemplate, { where, lock });
  const draft = edited(before?.draft ?? BLANK, dto);
  const isAliasFree =
    dto.alias &&
    !(await manager.existsBy(EmailTemplate, { accountId, alias: dto.alias, id: Not(id) }));
  const draftVersionId = draft === before?.draft ? before.draftVersionId : newId();
  const row = { name: dto.name, alias: isAliasFree ? dto.alias : null, draft, draftVersionId };

  if (!before) {
    await manager.insert(EmailTemplate, { ...where, ...row, createdAt });
  } else if (draft !== before.draft || row.name !== before.name || row.alias !== before.alias) {
    await manager.update(EmailTemplate, where, { ...row, updatedAt: () => 'now()' });
  }
  if (publish && before?.publishedVersionId !== draftVersionId) {
    await manager.update(EmailTemplate, where, PUBLISHING);
  }
}

/** Any change to the template shows in what this gives. */
export async function lockAdoptedTemplate({ manager }: Transaction, accountId: string, id: string) {
  const template = await manager.findOne(EmailTemplate, { where: { accountId, id }, lock });
  if (!template) return undefined;
  const { name, alias, draft, draftVersionId, publishedVersionId } = template;
  return { name, alias, html: draft.html, draftVersionId, publishedVersionId };
}
