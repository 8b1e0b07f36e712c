import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database, violates } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { isId, newId } from '#platform/ids';
import { entityReader, resendList, type ListQuery } from '#platform/paging';
import { isStorableText, validated } from '#platform/validation';
import { BLANK, edited, type TemplateContent } from './content.js';
import { EmailTemplate } from './email-template.entity.js';
import { CreateEmailTemplateDto, UpdateEmailTemplateDto } from './template.dto.js';
import { summaryOf, viewOf } from './views.js';

export interface PublishedTemplate {
  id: string;
  content: TemplateContent;
}

const now = () => 'now()';
const receipt = (id: string) => ({ object: 'template', id });

/** An account's email templates. Each `handle` is a template's id or its alias. */
@Injectable()
export class EmailTemplates {
  private readonly templates;

  constructor(private readonly database: Database) {
    this.templates = database.repository(EmailTemplate);
  }

  create(accountId: string, input: unknown) {
    const dto = validated(CreateEmailTemplateDto, input);
    return this.insert(accountId, dto.name, dto.alias, edited(BLANK, dto));
  }

  async get(accountId: string, handle: string) {
    return viewOf(found(await this.templates.findOneBy(named(accountId, handle))));
  }

  list(accountId: string, query: ListQuery) {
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

  update(accountId: string, handle: string, input: unknown) {
    const edit = validated(UpdateEmailTemplateDto, input);
    const where = named(accountId, handle);
    return claimingAlias(edit.alias, () =>
      this.database.transaction(async ({ manager }) => {
        const lock = { mode: 'pessimistic_write' } as const;
        const before = found(await manager.findOne(EmailTemplate, { where, lock }));
        const draft = edited(before.draft, edit);
        await manager.update(EmailTemplate, before.id, {
          name: edit.name ?? before.name,
          alias: edit.alias === undefined ? before.alias : edit.alias,
          updatedAt: now,
          ...(!isDeepStrictEqual(draft, before.draft) && { draft, draftVersionId: newId() }),
        });
        return receipt(before.id);
      }),
    );
  }

  async publish(accountId: string, handle: string) {
    const id = await this.idOf(accountId, handle);
    await this.templates.update(id, {
      published: () => 'draft',
      publishedVersionId: () => 'draft_version_id',
      publishedAt: now,
      updatedAt: now,
    });
    return receipt(id);
  }

  /** The copy is a draft, and has no alias. */
  async duplicate(accountId: string, handle: string) {
    const { name, draft } = found(await this.templates.findOneBy(named(accountId, handle)));
    return this.insert(accountId, `${name} (Copy)`, null, draft);
  }

  async remove(accountId: string, handle: string) {
    const id = await this.idOf(accountId, handle);
    await this.templates.delete(id);
    return { ...receipt(id), deleted: true };
  }

  /** What an email is made from. Not cached, so that the send after a publish uses the new text. */
  async published(accountId: string, handle: string): Promise<PublishedTemplate> {
    const where = named(accountId, handle);
    const select = { id: true, published: true };
    const { id, published } = found(await this.templates.findOne({ where, select }));
    if (!published) throw invalid('template.id', 'template.id names a draft: publish it first');
    return { id, content: published };
  }

  private async idOf(accountId: string, handle: string): Promise<string> {
    const where = named(accountId, handle);
    return found(await this.templates.findOne({ where, select: { id: true } })).id;
  }

  private insert(accountId: string, name: string, alias: Alias, draft: TemplateContent) {
    return claimingAlias(alias, async () => {
      const id = newId();
      await this.templates.insert({ id, accountId, name, alias, draft, draftVersionId: newId() });
      return receipt(id);
    });
  }
}

type Alias = string | null | undefined;

function named(accountId: string, handle: string) {
  if (!isStorableText(handle)) throw notFound('Template');
  const byAlias = { accountId, alias: handle };
  return isId(handle) ? { accountId, id: handle } : byAlias;
}

function found(template: EmailTemplate | null): EmailTemplate {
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
