import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { In, type FindOptionsSelect } from 'typeorm';
import { assertMayChange } from '#accounts';
import { FairSemaphore } from '#platform/concurrency';
import { Database, violates } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { isId, newId, withLiveAccount } from '#platform/ids';
import { entityReader, resendList, type ListQuery, type ResendList } from '#platform/paging';
import { isRecord, isStorableText, validated } from '#platform/validation';
import { BLANK, edited, type TemplateContent } from './content.js';
import { EmailTemplate } from './email-template.entity.js';
import { parseTemplate, type ParsedTemplate } from './parsed-template.js';
import { CreateEmailTemplateDto, UpdateEmailTemplateDto } from './template.dto.js';
import {
  summaryOf,
  viewOf,
  type DeletedEmailTemplate,
  type EmailTemplateReference,
  type EmailTemplateSummary,
  type EmailTemplateView,
} from './views.js';

export interface PublishedTemplate extends ParsedTemplate {
  id: string;
  accountId: string;
}

const CACHED_CHARACTERS = 24_000_000;

const now = () => 'now()';
const reference = (id: string): EmailTemplateReference => ({ object: 'template', id });
const stillADraft = () => invalid('template.id', 'template.id names a draft: publish it first');

/** The changes to a row that publish its draft. */
export const PUBLISHING = {
  published: () => 'draft',
  publishedVersionId: () => 'draft_version_id',
  publishedAt: now,
  updatedAt: now,
};

/** An account's email templates. A test key has its own, and may use the live ones. */
@Injectable()
export class EmailTemplates {
  private readonly templates;
  // A request of a few bytes can have megabytes read, parsed or written, so accounts take turns at that.
  private readonly contentWork = new FairSemaphore(4, { perLane: 1 });
  private readonly parsedByVersion = new LRUCache<string, PublishedTemplate>({
    max: 10_000,
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ size }) => size,
  });

  constructor(private readonly database: Database) {
    this.templates = database.repository(EmailTemplate);
  }

  create(accountId: string, input: unknown): Promise<EmailTemplateReference> {
    const dto = validated(CreateEmailTemplateDto, input);
    return this.contentWork.take(accountId, () =>
      this.insert(accountId, dto.name, dto.alias, edited(BLANK, dto)),
    );
  }

  async get(accountId: string, idOrAlias: string): Promise<EmailTemplateView> {
    const template = await this.contentWork.take(accountId, () => this.find(accountId, idOrAlias));
    return viewOf(template);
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
    const where = { accountId: In(withLiveAccount(accountId)) };
    return resendList(query, entityReader(this.templates, where, summaryOf, select));
  }

  async update(
    accountId: string,
    idOrAlias: string,
    input: unknown,
  ): Promise<EmailTemplateReference> {
    const edit = validated(UpdateEmailTemplateDto, withoutUnsetFields(input));
    const where = { accountId, id: await this.idToChange(accountId, idOrAlias) };
    const write = () =>
      this.database.transaction(async ({ manager }) => {
        const lock = { mode: 'pessimistic_write' } as const;
        const before = orNotFound(await manager.findOne(EmailTemplate, { where, lock }));
        const draft = edited(before.draft, edit);
        await manager.update(EmailTemplate, where, {
          name: edit.name ?? before.name,
          alias: edit.alias === undefined ? before.alias : edit.alias,
          updatedAt: now,
          ...(draft !== before.draft && { draft, draftVersionId: newId() }),
        });
        return reference(before.id);
      });
    return this.contentWork.take(accountId, () => claimingAlias(edit.alias, write));
  }

  async publish(accountId: string, idOrAlias: string): Promise<EmailTemplateReference> {
    const id = await this.idToChange(accountId, idOrAlias);
    await this.contentWork.take(accountId, () =>
      this.templates.update({ accountId, id }, PUBLISHING),
    );
    return reference(id);
  }

  /** The copy is a draft, and has no alias. */
  duplicate(accountId: string, idOrAlias: string): Promise<EmailTemplateReference> {
    return this.contentWork.take(accountId, async () => {
      const { name, draft } = await this.find(accountId, idOrAlias);
      return this.insert(accountId, `${name} (Copy)`, null, draft);
    });
  }

  async remove(accountId: string, idOrAlias: string): Promise<DeletedEmailTemplate> {
    const id = await this.idToChange(accountId, idOrAlias);
    await this.templates.delete({ accountId, id });
    return { object: 'template', id, deleted: true };
  }

  /** What an email is made from. The version is asked each time, so a publish holds at once. */
  async published(accountId: string, idOrAlias: string): Promise<PublishedTemplate> {
    const { id, publishedVersionId } = await this.findIds(accountId, idOrAlias);
    if (!publishedVersionId) throw stillADraft();
    const cached = () => this.parsedByVersion.get(publishedVersionId);
    return (
      cached() ??
      this.contentWork.take(accountId, async () => cached() ?? this.parsePublished(accountId, id))
    );
  }

  private async parsePublished(accountId: string, id: string): Promise<PublishedTemplate> {
    const select = { id: true, accountId: true, published: true, publishedVersionId: true };
    const template = await this.find(accountId, id, select);
    const { published, publishedVersionId } = template;
    if (!published || !publishedVersionId) throw stillADraft();
    const parsed = { id, accountId: template.accountId, ...parseTemplate(published) };
    this.parsedByVersion.set(publishedVersionId, parsed);
    return parsed;
  }

  private async idToChange(accountId: string, idOrAlias: string): Promise<string> {
    const found = await this.findIds(accountId, idOrAlias);
    assertMayChange(accountId, found, 'template');
    return found.id;
  }

  private findIds(accountId: string, idOrAlias: string) {
    return this.find(accountId, idOrAlias, { id: true, accountId: true, publishedVersionId: true });
  }

  private async find(
    accountId: string,
    idOrAlias: string,
    select?: FindOptionsSelect<EmailTemplate>,
  ): Promise<EmailTemplate> {
    for (const owner of withLiveAccount(accountId)) {
      const template = await this.templates.findOne({
        where: whereIdOrAlias(owner, idOrAlias),
        select,
      });
      if (template) return template;
    }
    throw notFound('Template');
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

export function assertNotAnId(alias: Alias): void {
  if (isId(alias)) throw invalid('alias', 'alias must not have the form of an id');
}

async function claimingAlias<T>(alias: Alias, write: () => Promise<T>): Promise<T> {
  assertNotAnId(alias);
  try {
    return await write();
  } catch (error) {
    if (!violates(error, 'email_template_alias')) throw error;
    throw invalid('alias', 'alias belongs to another of your templates');
  }
}

/** The Go, Rust and .NET clients send both `name` and `html` in every update, empty if not set. */
function withoutUnsetFields(input: unknown): unknown {
  if (!isRecord(input) || input.name === undefined || input.html === undefined) return input;
  const { name, html, ...others } = input;
  const set = Object.entries({ name, html }).filter(([, value]) => (value ?? '') !== '');
  return { ...others, ...Object.fromEntries(set) };
}
