import { Injectable } from '@nestjs/common';
import { qrPng } from '#paper/rendering';
import { Grouper, runInTurn } from '#platform/concurrency';
import { Database } from '#platform/database';
import { notFound, Refusal } from '#platform/errors';
import { log } from '#platform/logging';
import { entityReader, pageOf, type Page } from '#platform/paging';
import { idIn, isIdToken } from '#platform/signed-tokens';
import { validated } from '#platform/validation';
import { WebhookEvents } from '#webhooks';
import { CampaignReader } from '../campaign-reader.js';
import type { QrCodeView } from './qr-code-view.js';
import { CreateQrCodeDto, DestinationDto } from './qr-code.dto.js';
import { QrCode } from './qr-code.entity.js';
import { QrLinks } from './qr-links.js';
import { insertQrCode } from './sql/insert-qr-code.js';
import { countScans, findScanned, type Scanned } from './sql/scans.js';

/** A code is never deleted: paper that bears it may be scanned for years. */
@Injectable()
export class QrCodes {
  /** Scans share commits, so however many arrive they take one connection. */
  private readonly scans = new Grouper((group: Scanned[]) => this.count(group));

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
    const { campaignId, url } = validated(CreateQrCodeDto, input ?? {});
    await this.campaigns.find(accountId, campaignId);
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

  list(accountId: string, query: unknown): Promise<Page<QrCodeView>> {
    return pageOf(
      query,
      entityReader(this.codes, { accountId }, (code) => this.links.view(code)),
    );
  }

  async update(accountId: string, id: string, input: unknown) {
    const { url } = validated(DestinationDto, input ?? {});
    await this.codes.update({ accountId, id }, { url, updatedAt: new Date() });
    return this.get(accountId, id);
  }

  async image(token: string): Promise<Buffer> {
    const scanned = await this.findByToken(token);
    const link = this.links.linkFor(scanned, scanned.letterId ?? scanned.id);
    return runInTurn('QR images', () => qrPng(link));
  }

  /** Where a link leads, as a `Location` header can carry it. */
  async follow(token: string, { count }: { count: boolean }): Promise<string> {
    const scanned = await this.findByToken(token);
    if (count) await this.scans.add(scanned);
    return new URL(scanned.url).href;
  }

  private async count(scans: Scanned[]): Promise<never[]> {
    const events = scans.map(({ accountId, id, campaignId, letterId, recipientId, url }) => {
      const data = { id, campaignId, letterId, recipientId, url };
      return { accountId, type: 'qr_code.scanned' as const, data };
    });
    try {
      const afterCommit = await this.db.transaction(
        async (tx) => {
          await countScans(tx, scans);
          return this.events.store(tx, events);
        },
        { lockTimeoutMs: 2000 },
      );
      afterCommit?.();
    } catch (error) {
      // The readers still get their page.
      log.warn({ err: error, scans: scans.length }, 'scans not counted');
    }
    return [];
  }

  private async findByToken(token: string): Promise<Scanned> {
    const id = idIn(token);
    const scanned = id && (await findScanned(this.db, id));
    if (!scanned || !isIdToken(scanned.secret, token)) throw notFound('Link');
    return scanned;
  }
}
