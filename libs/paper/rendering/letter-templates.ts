import { Injectable } from '@nestjs/common';
import { In, IsNull, type EntityManager } from 'typeorm';
import { assertMayChange } from '#accounts';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';
import { newId, withLiveAccount } from '#platform/ids';
import { entityReader, pageOf, type Page } from '#platform/paging';
import { validated } from '#platform/validation';
import { pdfsOfDesign } from './documents/template-documents.js';
import { isPostcard } from './formats.js';
import { LetterAsset } from './letter-asset.entity.js';
import { LetterPresses } from './letter-presses.js';
import { CreateLetterTemplateDto, UpdateLetterTemplateDto } from './letter-template.dto.js';
import { LetterTemplate } from './letter-template.entity.js';
import type { LetterDesign } from './letter.js';
import { DEFAULT_CONVENTIONS, DEFAULT_FONT } from './press/job.js';
import { TemplateChecks, type TemplateFiles } from './template-checks.js';
import { templateView, type LetterTemplateView } from './views.js';

export const DEFAULTS = {
  paper: 'us-letter',
  window: null,
  postedIn: null,
  font: DEFAULT_FONT,
  returnAddress: null,
  duplex: false,
  useType: 'marketing',
  letterheadId: null,
  frontId: null,
  document: null,
  enclosures: [] as LetterTemplate['enclosures'],
  imageIds: [] as string[],
  ...DEFAULT_CONVENTIONS,
} as const;

/** `accountId` is whose letters they are: a test key's, even when the template is live. */
export const designOf = (template: LetterTemplate, accountId: string): LetterDesign => {
  const { body, paper, returnAddress, duplex, color, useType, letterheadId, imageIds } = template;
  const { window, postedIn, font, frontId, locale, timeZone } = template;
  return {
    accountId,
    body,
    paper,
    window,
    postedIn,
    font,
    returnAddress,
    duplex: duplex || isPostcard(paper),
    color,
    useType,
    letterheadId,
    frontId,
    imageIds,
    locale,
    timeZone,
    ...pdfsOfDesign(template),
  };
};

/** A test key has templates of its own, and may use the live ones. */
const usableBy = (accountId: string) => ({ accountId: In(withLiveAccount(accountId)) });

@Injectable()
export class LetterTemplates {
  constructor(
    private readonly db: Database,
    private readonly presses: LetterPresses,
    private readonly checks: TemplateChecks,
  ) {}

  async create(
    accountId: string,
    input: unknown,
    files: TemplateFiles = {},
    id = newId(),
    draftId: string | null = null,
  ): Promise<LetterTemplateView> {
    const dto = validated(CreateLetterTemplateDto, input);
    return this.presses.inTurn(accountId, async () => {
      const now = new Date();
      const color = isPostcard(dto.paper ?? DEFAULTS.paper);
      const blank = { ...DEFAULTS, color, id, draftId, accountId, createdAt: now, updatedAt: now };
      const { changes, assets } = await this.checks.check(blank, dto, files);
      const template = Object.assign(new LetterTemplate(), blank, changes);
      await this.db.transaction(async ({ manager }) => {
        await manager.insert(LetterAsset, assets);
        await manager.insert(LetterTemplate, template);
      });
      return templateView(template);
    });
  }

  /** `assertCurrent` sees the template that the change will be applied to, and may refuse it. */
  async update(
    accountId: string,
    id: string,
    input: unknown,
    files: TemplateFiles = {},
    assertCurrent?: (template: LetterTemplate) => void,
  ): Promise<LetterTemplateView> {
    const dto = validated(UpdateLetterTemplateDto, input);
    return this.presses.inTurn(accountId, async () => {
      for (;;) {
        const before = await this.find(accountId, id);
        assertMayChange(accountId, before, 'template');
        assertCurrent?.(before);
        const { changes, assets } = await this.checks.check(before, dto, files);
        const after = await this.db.transaction(async ({ manager }) => {
          const current = await locked(manager, accountId, id);
          // The checks take too long to hold a lock, so they are repeated if another edit came first.
          if (JSON.stringify(current) !== JSON.stringify(before)) return null;
          await manager.insert(LetterAsset, assets);
          const updatedAt = new Date();
          await manager.update(LetterTemplate, { id }, { ...changes, updatedAt });
          return Object.assign(before, changes, { updatedAt });
        });
        if (after) return templateView(after);
      }
    });
  }

  async get(accountId: string, id: string): Promise<LetterTemplateView> {
    return templateView(await this.find(accountId, id));
  }

  async find(accountId: string, id: string): Promise<LetterTemplate> {
    const template = await this.db
      .repository(LetterTemplate)
      .findOneBy({ ...usableBy(accountId), id });
    if (!template) throw notFound('Template');
    return template;
  }

  list(accountId: string, query: unknown): Promise<Page<LetterTemplateView>> {
    const templates = this.db.repository(LetterTemplate);
    return pageOf(
      query,
      entityReader(templates, { ...usableBy(accountId), draftId: IsNull() }, templateView),
    );
  }

  async design(accountId: string, id: string): Promise<LetterDesign> {
    return designOf(await this.find(accountId, id), accountId);
  }

  async delete(accountId: string, id: string): Promise<void> {
    assertMayChange(accountId, await this.find(accountId, id), 'template');
    const { affected } = await this.db.repository(LetterTemplate).delete({ accountId, id });
    if (!affected) throw notFound('Template');
  }

  /** What a template's `font` may be. */
  fontChoices(accountId: string): Promise<string[]> {
    return this.presses.fontChoices(accountId);
  }
}

const locked = (manager: EntityManager, accountId: string, id: string) =>
  manager.findOne(LetterTemplate, {
    where: { accountId, id },
    lock: { mode: 'for_no_key_update' },
  });
