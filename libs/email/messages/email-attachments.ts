import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { attachmentsFor, contentTypeOf, shownFilesFor } from '#email/mime';
import { FairSemaphore } from '#platform/concurrency';
import { Database } from '#platform/database';
import { assertContentKept, invalid, notFound, Refusal } from '#platform/errors';
import { liveAccountOf } from '#platform/ids';
import { resendList, type ListQuery, type ResendList } from '#platform/paging';
import { expiringToken, isUnexpiredToken } from '#platform/signed-tokens';
import { findBodies } from './bodies.js';
import {
  allAttachments,
  findAttachment,
  listAttachments,
  type StoredAttachment,
} from './sql/find-attachments.js';
import { findStoredMessage, type StoredMessage } from './sql/find-stored-message.js';
import { insertAttachmentsOnce } from './sql/insert-attachments.js';
import { readSlices, readWhole, SLICE_BYTES } from './sql/read-slices.js';
import type { AttachmentSummary, AttachmentView } from './views.js';

const LINK_LIFE_MS = 60 * 60 * 1000;

/** The files of accepted emails. `origin` is where the download links point. */
@Injectable()
export class EmailAttachments {
  // A message being taken apart is in memory several times over.
  private readonly unpacking = new FairSemaphore(2, { perLane: 1 });

  constructor(private readonly db: Database) {}

  async list(
    accountId: string,
    emailId: string,
    query: ListQuery,
    origin: string,
  ): Promise<ResendList<AttachmentSummary>> {
    const email = await this.prepare(accountId, emailId);
    return resendList(query, async (window) => {
      const files = await listAttachments(this.db, emailId, window);
      const inline = await this.inlineAmong(files, email);
      return files.map((file) => viewOf(file, inline.includes(file), origin));
    });
  }

  async get(
    accountId: string,
    emailId: string,
    id: string,
    origin: string,
  ): Promise<AttachmentView> {
    const email = await this.prepare(accountId, emailId);
    const file = await findAttachment(this.db, emailId, id);
    if (!file) throw notFound('Attachment');
    const inline = await this.inlineAmong([file], email);
    return { object: 'attachment', ...viewOf(file, inline.includes(file), origin) };
  }

  /** For whoever holds a link that has not expired. */
  async download(emailId: string, id: string, token: string) {
    const file = await findAttachment(this.db, emailId, id);
    if (!file || !isUnexpiredToken(file.secret, token)) throw notFound('Attachment');
    const content = Readable.from(readSlices(this.db, 'attachment', file), { objectMode: false });
    // One slice is being sent while the next waits.
    const heldBytes = Math.min(file.size, 2 * SLICE_BYTES);
    return { ...file, content, heldBytes };
  }

  /** For operators, whatever the account: every file, and last the message itself if it came whole. */
  async all(emailId: string) {
    const email = await findStoredMessage(this.db, emailId);
    if (!email) throw notFound('Email');
    // A message that cannot be taken apart is still there whole.
    await this.unpack(email).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
    const files = (await allAttachments(this.db, emailId)).map((file) => ({
      name: file.filename ?? 'attachment',
      type: contentTypeOf(file.filename, file.contentType),
      contentId: file.contentId,
      size: file.size,
      read: () => readSlices(this.db, 'attachment', file),
    }));
    if (email.size === 0) return files;
    const read = () => readSlices(this.db, 'message', email);
    const type = 'message/rfc822';
    return [...files, { name: 'message.eml', type, contentId: null, size: email.size, read }];
  }

  private async prepare(accountId: string, emailId: string): Promise<StoredMessage> {
    const email = await findStoredMessage(this.db, emailId);
    if (email?.accountId !== accountId) throw notFound('Email');
    assertContentKept('email', email.removedAt);
    await this.unpack(email);
    return email;
  }

  /** In a message that came whole, only the files that its author made inline have a content id. */
  private async inlineAmong(files: StoredAttachment[], { id, accountId, size }: StoredMessage) {
    const named = files.filter(({ contentId }) => contentId);
    return size > 0 || named.length === 0
      ? named
      : shownFilesFor(accountId, (await findBodies(this.db, id)).html ?? '', named);
  }

  /** A message that came whole is taken apart when its files are first asked for, as few ever are. */
  private async unpack(email: StoredMessage): Promise<void> {
    if (email.size === 0 || email.attachmentCount > 0) return;
    await this.unpacking.take(liveAccountOf(email.accountId), async () => {
      // The request before it in line may have been for the same message.
      const current = await findStoredMessage(this.db, email.id);
      if (!current?.size || current.attachmentCount > 0) return;
      const files = await attachmentsFor(
        email.accountId,
        await readWhole(this.db, 'message', current),
      );
      if (!files)
        throw invalid('id', 'This message has too many parts, or too large a header, to be listed');
      if (files.length > 0) await insertAttachmentsOnce(this.db, email.id, files);
    });
  }
}

function viewOf(file: StoredAttachment, isInline: boolean, origin: string): AttachmentSummary {
  const expiresAt = Date.now() + LINK_LIFE_MS;
  const path = `/emails/${file.emailId}/attachments/${file.id}/content`;
  return {
    id: file.id,
    filename: file.filename,
    size: file.size,
    content_type: contentTypeOf(file.filename, file.contentType),
    content_disposition: isInline ? 'inline' : 'attachment',
    content_id: file.contentId,
    download_url: `${origin}${path}?token=${expiringToken(file.secret, expiresAt)}`,
    expires_at: new Date(expiresAt),
  };
}
