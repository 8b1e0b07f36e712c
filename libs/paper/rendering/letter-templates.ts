import { Injectable } from '@nestjs/common';
import { In, type EntityManager } from 'typeorm';
import { readAddress } from '#paper/recipients';
import { assertMayChange } from '#accounts';
import { Database } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { newId, withLiveAccount } from '#platform/ids';
import { entityReader, pageOf, type Page } from '#platform/paging';
import { validated } from '#platform/validation';
import { senderOf } from './job-of.js';
import { LetterAsset } from './letter-asset.entity.js';
import { LetterAssets } from './letter-assets.js';
import { imagesOf } from './letter-images.js';
import { LetterPresses } from './letter-presses.js';
import { CreateLetterTemplateDto, UpdateLetterTemplateDto } from './letter-template.dto.js';
import { LetterTemplate } from './letter-template.entity.js';
import type { LetterDesign, Paper } from './letter.js';
import { asPdf17 } from './pdf-version.js';
import { GEOMETRY, MM } from './press/geometry.js';
import { DEFAULT_CONVENTIONS, type AssetSize } from './press/job.js';
import { templateView, type LetterTemplateView } from './views.js';

const MAX_IMAGES = 10;
const DEFAULTS = {
  paper: 'us-letter',
  returnAddress: null,
  duplex: false,
  color: false,
  useType: 'marketing',
  letterheadId: null,
  imageIds: [] as string[],
  ...DEFAULT_CONVENTIONS,
} as const;

/** `accountId` is whose letters they are: a test key's, even when the template is live. */
export const designOf = (template: LetterTemplate, accountId: string): LetterDesign => {
  const { body, paper, returnAddress, duplex, color, useType, letterheadId, imageIds } = template;
  const { locale, timeZone } = template;
  return {
    accountId,
    body,
    paper,
    returnAddress,
    duplex,
    color,
    useType,
    letterheadId,
    imageIds,
    locale,
    timeZone,
  };
};

/** A test key has templates of its own, and may use the live ones. */
const usableBy = (accountId: string) => ({ accountId: In(withLiveAccount(accountId)) });

@Injectable()
export class LetterTemplates {
  constructor(
    private readonly db: Database,
    private readonly presses: LetterPresses,
    private readonly assets: LetterAssets,
  ) {}

  async create(
    accountId: string,
    input: unknown,
    readLetterhead?: () => Promise<Buffer>,
  ): Promise<LetterTemplateView> {
    const dto = validated(CreateLetterTemplateDto, input);
    return this.presses.inTurn(accountId, async () => {
      const now = new Date();
      const blank = { ...DEFAULTS, id: newId(), accountId, createdAt: now, updatedAt: now };
      const { changes, asset } = await this.check(blank, dto, await readLetterhead?.());
      const template = Object.assign(new LetterTemplate(), blank, changes);
      await this.db.transaction(async ({ manager }) => {
        if (asset) await manager.insert(LetterAsset, asset);
        await manager.insert(LetterTemplate, template);
      });
      return templateView(template);
    });
  }

  async update(
    accountId: string,
    id: string,
    input: unknown,
    readLetterhead?: () => Promise<Buffer>,
  ): Promise<LetterTemplateView> {
    const dto = validated(UpdateLetterTemplateDto, input);
    return this.presses.inTurn(accountId, async () => {
      const letterhead = await readLetterhead?.();
      for (;;) {
        const before = await this.find(accountId, id);
        assertMayChange(accountId, before, 'template');
        const { changes, asset } = await this.check(before, dto, letterhead);
        const after = await this.db.transaction(async ({ manager }) => {
          const current = await locked(manager, accountId, id);
          // The checks take too long to hold a lock, so they are repeated if another edit came first.
          if (JSON.stringify(current) !== JSON.stringify(before)) return null;
          if (asset) await manager.insert(LetterAsset, asset);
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
    return pageOf(query, entityReader(templates, usableBy(accountId), templateView));
  }

  async design(accountId: string, id: string): Promise<LetterDesign> {
    return designOf(await this.find(accountId, id), accountId);
  }

  async delete(accountId: string, id: string): Promise<void> {
    assertMayChange(accountId, await this.find(accountId, id), 'template');
    const { affected } = await this.db.repository(LetterTemplate).delete({ accountId, id });
    if (!affected) throw notFound('Template');
  }

  /** What a request changes, once the template that results is known to print. */
  private async check(
    before: Pick<
      LetterTemplate,
      'accountId' | 'paper' | 'returnAddress' | 'letterheadId' | 'imageIds'
    >,
    dto: Partial<CreateLetterTemplateDto>,
    file?: Buffer,
  ) {
    const { accountId } = before;
    const { returnAddress, letterhead, ...plain } = dto;
    const changes: Partial<LetterTemplate> = plain;
    if (returnAddress !== undefined) {
      changes.returnAddress = returnAddress && readAddress(returnAddress, 'returnAddress');
    }
    if (letterhead === null) changes.letterheadId = null;
    if (dto.body !== undefined) Object.assign(changes, await this.checkBody(accountId, dto.body));

    const after = { ...before, ...changes };
    const { paper } = after;
    const sender = senderOf(after);
    if (sender && (returnAddress ?? dto.paper)) {
      await this.presses.inspect(accountId, 'returnAddress', 'inspectSender', { sender, paper });
    }
    const asset = file && (await this.newLetterhead(accountId, file));
    if (asset) changes.letterheadId = asset.id;
    const load = (id: string) => this.assets.load(accountId, id);
    const stationery = asset ?? (after.letterheadId ? await load(after.letterheadId) : undefined);
    if (stationery) assertFits(stationery, paper);
    if ((asset ?? dto.body) && after.imageIds.length + (stationery ? 1 : 0) > 1) {
      const all = await Promise.all(after.imageIds.map(load));
      if (stationery) all.push(stationery);
      await this.presses.inspect(accountId, asset ? 'letterhead' : 'body', 'inspectTogether', all);
    }
    return { changes, asset };
  }

  private async newLetterhead(accountId: string, file: Buffer) {
    const bytes = asPdf17(file);
    const size = await this.presses.inspect(accountId, 'letterhead', 'inspectLetterhead', bytes);
    const kind = 'letterhead' as const;
    return { ...size, id: newId(), accountId, kind, name: kind, bytes, createdAt: new Date() };
  }

  private async checkBody(accountId: string, body: string) {
    const { fields, images } = await this.presses.inspect(accountId, 'body', 'inspectBody', body);
    const imageIds = [...new Set(images.map(({ id }) => id))];
    if (imageIds.length > MAX_IMAGES)
      throw invalid('body', `body uses more than ${MAX_IMAGES} images`);
    const known = await this.db
      .repository(LetterAsset)
      .findBy({ ...imagesOf(accountId), id: In(imageIds) });
    const missing = images.find((image) => !known.some(({ id }) => id === image.id));
    if (missing)
      throw invalid('body', `body: There is no image ${missing.id} (line ${missing.line})`);
    return { fields, imageIds };
  }
}

const locked = (manager: EntityManager, accountId: string, id: string) =>
  manager.findOne(LetterTemplate, {
    where: { accountId, id },
    lock: { mode: 'for_no_key_update' },
  });

/** Scaling a letterhead to other paper would move its artwork into the envelope's windows. */
function assertFits(letterhead: AssetSize, paper: Paper): void {
  const sheet = GEOMETRY[paper];
  if (
    Math.max(Math.abs(letterhead.width - sheet.width), Math.abs(letterhead.height - sheet.height)) <
    2 * MM
  )
    return;
  const inMm = ({ width, height }: { width: number; height: number }) =>
    `${Math.round(width / MM)} × ${Math.round(height / MM)} mm`;
  throw invalid(
    'letterhead',
    `letterhead is ${inMm(letterhead)}, but ${paper} paper is ${inMm(sheet)}`,
  );
}
