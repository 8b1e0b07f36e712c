import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { readAddress } from '#paper/recipients';
import { Database } from '#platform/database';
import { invalid } from '#platform/errors';
import { newId } from '#platform/ids';
import { assertFrontFits, assertLetterheadFits } from './artwork.js';
import { sheetOf } from './documents/sheet-size.js';
import { TemplateDocuments, type PdfFiles } from './documents/template-documents.js';
import { isPostcard, WINDOWS_OF_PAPER, type Format, type Paper } from './formats.js';
import { senderOf } from './job-of.js';
import { LetterAsset } from './letter-asset.entity.js';
import { LetterAssets } from './letter-assets.js';
import { imagesOf } from './letter-images.js';
import { LetterPresses } from './letter-presses.js';
import type { CreateLetterTemplateDto } from './letter-template.dto.js';
import type { LetterTemplate } from './letter-template.entity.js';
import { asPdf17 } from './pdf-version.js';
import type { Asset } from './press/job.js';

const MAX_IMAGES = 10;

type Reader = () => Promise<Buffer>;

/** A request's files. Each is read only when its turn at a press has come. */
export interface TemplateFiles extends PdfFiles {
  letterhead?: Reader;
  front?: Reader;
}

type Unchecked = Omit<LetterTemplate, 'name' | 'body' | 'fields'> & { body?: string };

/** Refuses a letter template that would not print, before it is stored. */
@Injectable()
export class TemplateChecks {
  constructor(
    private readonly db: Database,
    private readonly presses: LetterPresses,
    private readonly assets: LetterAssets,
    private readonly documents: TemplateDocuments,
  ) {}

  /** What a request changes, once the template that results is known to print. */
  async check(before: Unchecked, dto: Partial<CreateLetterTemplateDto>, files: TemplateFiles) {
    const { accountId } = before;
    const { returnAddress, letterhead, front, document, enclosures, ...plain } = dto;
    const changes: Partial<LetterTemplate> = plain;
    if (returnAddress !== undefined) {
      changes.returnAddress = returnAddress && readAddress(returnAddress, 'returnAddress');
    }
    if (letterhead === null) changes.letterheadId = null;
    if (front === null) changes.frontId = null;
    if (files.document && dto.body !== undefined) {
      throw invalid('document', 'document stands in place of body: send one or the other');
    }
    if (files.document) Object.assign(changes, { body: '', fields: [], imageIds: [] });
    if (document === null || dto.body !== undefined) changes.document = null;
    if (dto.postedIn) changes.postedIn = dto.postedIn.toUpperCase();
    if (dto.font !== undefined) changes.font = await this.fontNamed(accountId, dto.font);

    const { paper, window, font, body = '', letterheadId, frontId } = { ...before, ...changes };
    assertPartsSuit(
      { paper, window },
      Boolean(files.letterhead ?? letterheadId),
      Boolean(files.front ?? frontId),
    );
    if (!body && !files.document && !{ ...before, ...changes }.document) {
      throw invalid('body', 'body is required, unless a PDF is sent as document');
    }
    if (!body && (files.letterhead ?? letterheadId)) {
      throw invalid(
        'letterhead',
        'letterhead goes behind a body, and cannot be used with document',
      );
    }
    if (dto.body !== undefined) Object.assign(changes, await this.checkBody(accountId, body, font));

    const after = { ...before, ...changes };
    const sender = senderOf(after);
    if (sender && (returnAddress ?? dto.paper ?? dto.window ?? dto.postedIn)) {
      await this.presses.inspect(accountId, 'returnAddress', 'inspectSender', {
        sender,
        paper,
        window,
      });
    }

    // A letter may have a letterhead, and a postcard has a front in its place.
    const kind = isPostcard(paper) ? 'front' : 'letterhead';
    const file = await files[kind]?.();
    const asset = file && (await this.newAsset(accountId, kind, file, paper));
    if (asset) changes[`${kind}Id`] = asset.id;
    const load = (id: string) => this.assets.load(accountId, id);
    const keptId = frontId ?? letterheadId;
    const artwork = asset ?? (keptId ? await load(keptId) : undefined);
    if (artwork) (kind === 'front' ? assertFrontFits : assertLetterheadFits)(artwork, paper);
    if ((asset ?? dto.body) && after.imageIds.length + (artwork ? 1 : 0) > 1) {
      const all: Asset[] = await Promise.all(after.imageIds.map(load));
      if (artwork) all.push(artwork);
      await this.presses.inspect(accountId, asset ? kind : 'body', 'inspectTogether', all);
    }
    const { pdfs, assets } = await this.documents.check(after, files, enclosures);
    return { changes: { ...changes, ...pdfs }, assets: asset ? [asset, ...assets] : assets };
  }

  private async fontNamed(accountId: string, name: string): Promise<string> {
    const choices = await this.presses.fontChoices(accountId);
    const choice = choices.find((each) => each.toLowerCase() === name.trim().toLowerCase());
    if (choice) return choice;
    throw invalid('font', `font "${name}" is not installed. The choices are ${choices.join(', ')}`);
  }

  private async newAsset(
    accountId: string,
    kind: 'letterhead' | 'front',
    file: Buffer,
    paper: Paper,
  ) {
    const checked =
      kind === 'front'
        ? await this.presses.inspect(accountId, kind, 'inspectFront', { file, paper })
        : await this.checkLetterhead(accountId, asPdf17(file), paper);
    return { ...checked, id: newId(), accountId, kind, name: kind, createdAt: new Date() };
  }

  private async checkLetterhead(accountId: string, bytes: Buffer, paper: Paper) {
    const size = await this.presses.inspect(accountId, 'letterhead', 'inspectLetterhead', bytes);
    const sheet = sheetOf(paper);
    // A larger page may be the paper with crop marks around it, which only the next step can tell.
    if (size.width < sheet.width || size.height < sheet.height) assertLetterheadFits(size, paper);
    const input = { bytes, sheet };
    const artwork = await this.presses.inspect(accountId, 'letterhead', 'inspectArtwork', input);
    return { ...artwork, width: sheet.width, height: sheet.height };
  }

  private async checkBody(accountId: string, body: string, font: string) {
    const { fields, images } = await this.presses.inspect(accountId, 'body', 'inspectBody', {
      body,
      font,
    });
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

export function assertPartsSuit(
  { paper, window }: Format,
  hasLetterhead: boolean,
  hasFront: boolean,
) {
  const windows = WINDOWS_OF_PAPER[paper];
  if (window && !windows.includes(window)) {
    const remedy = isPostcard(paper)
      ? 'has none: set window to null'
      : `takes ${windows.join(', ')}`;
    throw invalid('window', `window ${window} does not fit ${paper} paper, which ${remedy}`);
  }
  if (isPostcard(paper) && hasLetterhead) {
    throw invalid('letterhead', `letterhead is for letters. The artwork of ${paper} is its front`);
  }
  if (isPostcard(paper) && !hasFront) {
    throw invalid(
      'front',
      `front is needed for ${paper}: a PDF, PNG or JPEG, in a multipart request`,
    );
  }
  if (!isPostcard(paper) && hasFront) {
    throw invalid('front', `front is for postcards, but the paper is ${paper}`);
  }
}
