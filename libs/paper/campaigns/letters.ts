import { Injectable } from '@nestjs/common';
import { findBatch, findBatches, findLetter, findLetters, type BatchRow } from '#paper/letters';
import { LetterRenderer } from '#paper/rendering';
import { Database } from '#platform/database';
import { assertContentKept, notFound, Refusal } from '#platform/errors';
import { pageOf, type PageQuery } from '#platform/paging';
import { CampaignReader } from './campaign-reader.js';
import type { LetterQuery } from './campaign.dto.js';
import { QrCode } from './qr/qr-code.entity.js';
import { QrLinks } from './qr/qr-links.js';

function batchView(batch: BatchRow) {
  const { id, campaignId, status, attempt, error, size, rest, updatedAt } = batch;
  const sharing = (wanted: string) => (status === wanted ? rest : 0);
  const letters = {
    total: size,
    sent: batch.sent + sharing('sent'),
    failed: batch.failed + sharing('failed'),
    unknown: sharing('unknown'),
    canceled: batch.canceled + sharing('canceled'),
  };
  return { id, campaignId, status, attempt, error, letters, updatedAt };
}

/** A campaign's letters, and the batches that they go in. */
@Injectable()
export class Letters {
  constructor(
    private readonly db: Database,
    private readonly campaigns: CampaignReader,
    private readonly renderer: LetterRenderer,
    private readonly links: QrLinks,
  ) {}

  async list(accountId: string, campaignId: string, query: LetterQuery) {
    await this.campaigns.row(accountId, campaignId);
    const filter = { status: query.status, scanned: query.scanned === 'true' };
    return pageOf(query, ({ cursor, take }) =>
      findLetters(this.db, campaignId, filter, cursor, take),
    );
  }

  async get(accountId: string, id: string) {
    const letter = await findLetter(this.db, accountId, id);
    if (!letter) throw notFound('Letter');
    return letter;
  }

  /** Rendered anew from what the campaign froze, so no PDF has to be kept. */
  async pdf(accountId: string, id: string): Promise<Buffer> {
    const { campaignId, recipient, contentRemovedAt } = await this.get(accountId, id);
    assertContentKept('letter', contentRemovedAt);
    const { design } = await this.campaigns.row(accountId, campaignId);
    const code = await this.db.repository(QrCode).findOneBy({ campaignId, onLetters: true });
    const qrUrl = code && this.links.linkFor(code, id);
    const { pdf, faults } = await this.renderer.render(design, [{ id, recipient, qrUrl }]);
    if (pdf) return pdf;
    throw new Refusal(422, 'cannot_print', faults.map(({ reason }) => reason).join('; '));
  }

  async batches(accountId: string, campaignId: string, query: PageQuery) {
    await this.campaigns.row(accountId, campaignId);
    return pageOf(query, async ({ cursor = '', take }) => {
      const later = (await findBatches(this.db, campaignId)).filter(({ id }) => id > cursor);
      return later.slice(0, take).map(batchView);
    });
  }

  async batch(accountId: string, id: string) {
    const batch = await findBatch(this.db, accountId, id);
    if (!batch) throw notFound('Batch');
    return batchView(batch);
  }
}
