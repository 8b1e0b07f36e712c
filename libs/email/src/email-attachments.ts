import { createHmac, timingSafeEqual } from 'node:crypto';
import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { assertContentKept, notFound, Refusal } from '#common';
import { Database, resendList, type ListQuery } from '#database';
import { contentTypeOf } from '#mime';
import {
  findAttachment,
  listAttachments,
  readAttachment,
  type StoredAttachment,
} from './sql/find-attachments.js';

const LINK_LIFE_MS = 60 * 60 * 1000;

const tokenFor = ({ secret }: StoredAttachment, expiresAt: number) =>
  `${expiresAt}.${createHmac('sha256', secret).update(String(expiresAt)).digest('base64url')}`;

/** The files of accepted emails. `origin` is where the download links point. */
@Injectable()
export class EmailAttachments {
  constructor(private readonly db: Database) {}

  async list(accountId: string, emailId: string, query: ListQuery, origin: string) {
    await this.assertListed(accountId, emailId);
    return resendList(query, async (window) =>
      (await listAttachments(this.db, emailId, window)).map((file) => viewOf(file, origin)),
    );
  }

  async get(accountId: string, emailId: string, id: string, origin: string) {
    await this.assertListed(accountId, emailId);
    const file = await findAttachment(this.db, emailId, id);
    if (!file) throw notFound('Attachment');
    return { object: 'attachment', ...viewOf(file, origin) };
  }

  /** For whoever holds a link that has not expired. */
  async download(emailId: string, id: string, token: string) {
    const file = await findAttachment(this.db, emailId, id);
    const expiresAt = Number.parseInt(token);
    if (!file || !(expiresAt > Date.now())) throw notFound('Attachment');
    const [given, due] = [Buffer.from(token), Buffer.from(tokenFor(file, expiresAt))];
    if (given.length !== due.length || !timingSafeEqual(given, due)) throw notFound('Attachment');
    const content = Readable.from(readAttachment(this.db, file), { objectMode: false });
    return { filename: file.filename, size: file.size, content };
  }

  private async assertListed(accountId: string, emailId: string): Promise<void> {
    const [email] = await this.db.query<{ isWhole: boolean; removedAt: Date | null }>(
      'SELECT raw IS NOT NULL AS "isWhole", content_removed_at AS "removedAt" FROM emails WHERE id = $1 AND account_id = $2',
      [emailId, accountId],
    );
    if (!email) throw notFound('Email');
    assertContentKept('email', email.removedAt);
    if (email.isWhole) {
      const message = 'Listing attachments is not supported for an email that came over SMTP';
      throw new Refusal(422, 'not_supported', message);
    }
  }
}

function viewOf(file: StoredAttachment, origin: string) {
  const expiresAt = Date.now() + LINK_LIFE_MS;
  const path = `/emails/${file.emailId}/attachments/${file.id}/content`;
  return {
    id: file.id,
    filename: file.filename,
    size: file.size,
    content_type: contentTypeOf(file.filename, file.contentType),
    content_disposition: file.contentId ? 'inline' : 'attachment',
    content_id: file.contentId,
    download_url: `${origin}${path}?token=${tokenFor(file, expiresAt)}`,
    expires_at: new Date(expiresAt),
  };
}
