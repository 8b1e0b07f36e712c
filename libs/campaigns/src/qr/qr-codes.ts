import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { log, notFound, Refusal, validated } from '#common';
import { Database, pageOf, type PageQuery } from '#database';
import { qrPng } from '#printing';
import { WebhookEvents } from '#webhooks';
import { CampaignReader } from '../campaign-reader.js';
import { CreateQrCodeDto, DestinationDto } from './qr-code.dto.js';
import { QrCode } from './qr-code.entity.js';
import { idIn, isSigned, QrLinks } from './qr-links.js';
import { insertQrCode } from './sql/insert-qr-code.js';
import { countScan, findScanned, type Scanned } from './sql/scans.js';

/** A code is never deleted: paper that bears it may be scanned for years. */
@Injectable()
export class QrCodes {
  constructor(
    private readonly db: Database,
    private readonly links: QrLinks,
    private readonly campaigns: CampaignReader,
    private readonly events: WebhookEvents,
  ) {}

  private get codes() {
    return this.db.repository(QrCode);
  }

  async create(accountId: string, input: unknown) {
    const { campaignId, url } = validated(CreateQrCodeDto, input);
    await this.campaigns.row(accountId, campaignId);
    const id = await this.db.transaction((tx) => insertQrCode(tx, campaignId, url));
    if (id) return this.get(accountId, id);
    const message = 'This campaign already has a QR code. Change its url with PATCH.';
    throw new Refusal(409, 'conflict', message, { field: 'campaignId' });
  }

  async get(accountId: string, id: string) {
    const code = await this.codes.findOneBy({ accountId, id });
    if (!code) throw notFound('QR code');
    return this.links.view(code);
  }

  list(accountId: string, query: PageQuery) {
    return pageOf(query, async ({ cursor, take }) => {
      const where = { accountId, ...(cursor && { id: LessThan(cursor) }) };
      const codes = await this.codes.find({ where, order: { id: 'DESC' }, take });
      return codes.map((code) => this.links.view(code));
    });
  }

  async update(accountId: string, id: string, input: unknown) {
    const { url } = validated(DestinationDto, input);
    await this.codes.update({ accountId, id }, { url, updatedAt: new Date() });
    return this.get(accountId, id);
  }

  async image(token: string): Promise<Buffer> {
    const scanned = await this.named(token);
    return qrPng(this.links.linkFor(scanned, scanned.letterId ?? scanned.id));
  }

  /** Where a link leads, as a `Location` header can carry it. */
  async follow(token: string, { count }: { count: boolean }): Promise<string> {
    const scanned = await this.named(token);
    // The reader gets their page even if the count cannot be written.
    if (count)
      await this.count(scanned).catch((err: unknown) => log.warn({ err }, 'scan not counted'));
    return new URL(scanned.url).href;
  }

  private async count(scanned: Scanned): Promise<void> {
    const { accountId, id, campaignId, letterId, recipientId, url } = scanned;
    const data = { id, campaignId, letterId, recipientId, url };
    const afterCommit = await this.db.transaction(
      async (tx) => {
        const stored = await this.events.store(tx, [{ accountId, type: 'qr_code.scanned', data }]);
        // Last, because every scan of a campaign waits for the code's row.
        await countScan(tx, scanned);
        return stored;
      },
      { lockTimeoutMs: 2000 },
    );
    afterCommit?.();
  }

  private async named(token: string): Promise<Scanned> {
    const id = idIn(token);
    const scanned = id && (await findScanned(this.db, id));
    if (!scanned || !isSigned(scanned, id, token)) throw notFound('Link');
    return scanned;
  }
}
