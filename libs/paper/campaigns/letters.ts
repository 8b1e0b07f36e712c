import { Injectable } from '@nestjs/common';
import {
  batchView,
  findBatch,
  findBatches,
  findLetter,
  findLetters,
  findPrintTime,
  type BatchView,
  type LetterView,
} from '#paper/letters';
import { LetterRenderer, likelyPrintTime } from '#paper/rendering';
import { Database } from '#platform/database';
import { assertContentKept, notFound, Refusal } from '#platform/errors';
import { pageOf, type ListWindow, type Page } from '#platform/paging';
import { CampaignReader } from './campaign-reader.js';
import { LetterQuery } from './campaign.dto.js';
import { QrCode } from './qr/qr-code.entity.js';
import { QrLinks } from './qr/qr-links.js';

/** A campaign's letters, and the batches that they go in. */
@Injectable()
export class Letters {
  constructor(
    private readonly db: Database,
    private readonly campaigns: CampaignReader,
    private readonly renderer: LetterRenderer,
    private readonly links: QrLinks,
  ) {}

  list(accountId: string, campaignId: string, query: unknown): Promise<Page<LetterView>> {
    const read = async (window: ListWindow, { status, scanned }: LetterQuery) => {
      await this.campaigns.find(accountId, campaignId);
      return findLetters(this.db, campaignId, { status, scanned: scanned === 'true' }, window);
    };
    return pageOf(query, read, { order: 'ASC', Query: LetterQuery });
  }

  async get(accountId: string, id: string): Promise<LetterView> {
    const letter = await findLetter(this.db, accountId, id);
    if (!letter) throw notFound('Letter');
    return letter;
  }

  /** Rendered anew from what the campaign froze, so no PDF has to be kept. */
  async pdf(accountId: string, id: string): Promise<Buffer> {
    const { campaignId, recipient, contentRemovedAt } = await this.get(accountId, id);
    assertContentKept('letter', contentRemovedAt);
    const { design, sendAt } = await this.campaigns.find(accountId, campaignId);
    const code = await this.db.repository(QrCode).findOneBy({ campaignId, onLetters: true });
    const qrUrl = code && this.links.linkFor(code, id);
    const now = (await findPrintTime(this.db, id)) ?? likelyPrintTime(sendAt);
    const { pdf, faults } = await this.renderer.render(design, [{ id, recipient, qrUrl }], { now });
    if (pdf) return pdf;
    throw new Refusal(422, 'cannot_print', faults.map(({ reason }) => reason).join('; '));
  }

  batches(accountId: string, campaignId: string, query: unknown): Promise<Page<BatchView>> {
    const read = async (window: ListWindow) => {
      await this.campaigns.find(accountId, campaignId);
      return (await findBatches(this.db, campaignId, window)).map(batchView);
    };
    return pageOf(query, read, { order: 'ASC' });
  }

  async batch(accountId: string, id: string): Promise<BatchView> {
    const batch = await findBatch(this.db, accountId, id);
    if (!batch) throw notFound('Batch');
    return batchView(batch);
  }
}
