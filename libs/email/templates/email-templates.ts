import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database, violates } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { isId, newId } from '#platform/ids';
import { entityReader, resendList, type ListQuery, type ResendList } from '#platform/paging';
import { isStorableText, validated } from '#platform/validation';
import { BLANK, edited, type TemplateContent } from './content.js';
import { EmailTemplate } from './email-template.entity.js';
import { CreateEmailTemplateDto, UpdateEmailTemplateDto } from './template.dto.js';
import {
  summaryOf,
  viewOf,
  type DeletedEmailTemplate,
  type EmailTemplateReference,
  type EmailTemplateSummary,
  type EmailTemplateView,
} from './views.js';

export interface PublishedTemplate {
  id: string;
  content: TemplateContent;
}

const now = () => 'now()';
const reference = (id: string): EmailTemplateReference => ({ object: 'template', id });

/** An account's email templates. */
@Injectable()
export class EmailTemplates {
  private readonly templates;

  constructor(private readonly database: Database) {
    this.templates = database.repository(EmailTemplate);
  }

  create(accountId: string, input: unknown): Promise<EmailTemplateReference> {
    const dto = validated(CreateEmailTemplateDto, input);
    return this.insert(accountId, dto.name, dto.alias, edited(BLANK, dto));
  }

  async get(accountId: string, idOrAlias: string): Promise<EmailTemplateView> {
    return viewOf(orNotFound(await this.templates.findOneBy(whereIdOrAlias(accountId, idOrAlias))));
  }

  list(accountId: string, query: ListQuery): Promise<ResendList<EmailTemplateSummary>> {
    // The bodies can be megabytes each, and a list shows none of them.
    const select = {
      id: true,
      name: true,
      alias: true,
      publishedAt: true,
      createdAt: true,
      updatedAt: true,
    };
    return resendList(query, entityReader(this.templates, { accountId }, summaryOf, select));
  }

  update(accountId: string, idOrAlias: string, input: unknown): Promise<EmailTemplateReference> {
    const edit = validated(UpdateEmailTemplateDto, input);
    const where = whereIdOrAlias(accountId, idOrAlias);
    return claimingAlias(edit.alias, () =>
      this.database.transaction(async ({ manager }) => {
        const lock = { mode: 'pessimistic_write' } as const;
        const before = orNotFound(await manager.findOne(EmailTemplate, { where, lock }));
        const draft = edited(before.draft, edit);
        await manager.update(EmailTemplate, before.id, {
          name: edit.name ?? before.name,
          alias: edit.alias === undefined ? before.alias : edit.alias,
          updatedAt: now,
          ...(!isDeepStrictEqual(draft, before.draft) && { draft, draftVersionId: newId() }),
        });
        return reference(before.id);
      }),
    );
  }

  async publish(accountId: string, idOrAlias: string): Promise<EmailTemplateReference> {
    const id = await this.idOf(accountId, idOrAlias);
    await this.templates.update(id, {
      published: () => 'draft',
      publishedVersionId: () => 'draft_version_id',
      publishedAt: now,
      updatedAt: now,
    });
    return reference(id);
  }

  /** The copy is a draft, and has no alias. */
  async duplicate(accountId: string, idOrAlias: string): Promise<EmailTemplateReference> {
    const { name, draft } = orNotFound(
      await this.templates.findOneBy(whereIdOrAlias(accountId, idOrAlias)),
    );
    return this.insert(accountId, `${name} (Copy)`, null, draft);
  }

  async remove(accountId: string, idOrAlias: string): Promise<DeletedEmailTemplate> {
    const id = await this.idOf(accountId, idOrAlias);
    await this.templates.delete(id);
    return { object: 'template', id, deleted: true };
  }

  /** What an email is made from. Not cached, so that the send after a publish uses the new text. */
  async published(accountId: string, idOrAlias: string): Promise<PublishedTemplate> {
    const where = whereIdOrAlias(accountId, idOrAlias);
    const select = { id: true, published: true };
    const { id, published } = orNotFound(await this.templates.findOne({ where, select }));
    if (!published) throw invalid('template.id', 'template.id names a draft: publish it first');
    return { id, content: published };
  }

  private async idOf(accountId: string, idOrAlias: string): Promise<string> {
    const where = whereIdOrAlias(accountId, idOrAlias);
    return orNotFound(await this.templates.findOne({ where, select: { id: true } })).id;
  }

  private insert(accountId: string, name: string, alias: Alias, draft: TemplateContent) {
    return claimingAlias(alias, async () => {
      const id = newId();
      await this.templates.insert({ id, accountId, name, alias, draft, draftVersionId: newId() });
      return reference(id);
    });
  }
}

type Alias = string | null | undefined;

function whereIdOrAlias(accountId: string, idOrAlias: string) {
  if (!isStorableText(idOrAlias)) throw notFound('Template');
  const byAlias = { accountId, alias: idOrAlias };
  return isId(idOrAlias) ? { accountId, id: idOrAlias } : byAlias;
}

function orNotFound(template: EmailTemplate | null): EmailTemplate {
  if (!template) throw notFound('Template');
  return template;
}

async function claimingAlias<T>(alias: Alias, write: () => Promise<T>): Promise<T> {
  if (isId(alias)) throw invalid('alias', 'alias must not have the form of an id');
  try {
    return await write();
  } catch (error) {
    if (!violates(error, 'email_template_alias')) throw error;
    throw invalid('alias', 'alias belongs to another of your templates');
  }
}
