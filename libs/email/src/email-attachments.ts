import { createHmac, timingSafeEqual } from 'node:crypto';
import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { assertContentKept, notFound, Turns } from '#common';
import { Database, resendList, type ListQuery } from '#database';
import { attachmentsIn, contentTypeOf } from '#mime';
import { findAttachment, listAttachments, type StoredAttachment } from './sql/find-attachments.js';
import { insertAttachmentsOnce } from './sql/insert-attachments.js';
import { readSlices } from './sql/read-slices.js';

const LINK_LIFE_MS = 60 * 60 * 1000;

const tokenFor = ({ secret }: StoredAttachment, expiresAt: number) =>
  `${expiresAt}.${createHmac('sha256', secret).update(String(expiresAt)).digest('base64url')}`;

/** The files of accepted emails. `origin` is where the download links point. */
@Injectable()
export class EmailAttachments {
  // A message being taken apart is in memory several times over.
  private readonly unpacking = new Turns(1);

  constructor(private readonly db: Database) {}

  async list(accountId: string, emailId: string, query: ListQuery, origin: string) {
    await this.unpack(accountId, emailId);
    return resendList(query, async (window) =>
      (await listAttachments(this.db, emailId, window)).map((file) => viewOf(file, origin)),
    );
  }

  async get(accountId: string, emailId: string, id: string, origin: string) {
    await this.unpack(accountId, emailId);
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
    const content = Readable.from(readSlices(this.db, 'attachment', file), { objectMode: false });
    return { filename: file.filename, size: file.size, content };
  }

  /** A message that came whole is taken apart when its files are first asked for, as few ever are. */
  private async unpack(accountId: string, id: string): Promise<void> {
    const [email] = await this.db.query<{
      size: number | null;
      count: number;
      removedAt: Date | null;
    }>(
      `SELECT octet_length(raw) AS size, attachment_count AS count, content_removed_at AS "removedAt"
       FROM emails WHERE id = $1 AND account_id = $2`,
      [id, accountId],
    );
    if (!email) throw notFound('Email');
    assertContentKept('email', email.removedAt);
    const { size, count } = email;
    if (!size || count > 0) return;
    await this.unpacking.take(accountId, async () => {
      const files = await attachmentsIn(readSlices(this.db, 'message', { id, size }));
      if (files.length > 0) await insertAttachmentsOnce(this.db, id, files);
    });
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
