import type { Attachment } from '#email/mime';
import type { Database } from '#platform/database';
import { newId } from '#platform/ids';

/** Adds a whole message's attachments, unless they are there already or its content has gone. */
export const insertAttachmentsOnce = (db: Database, emailId: string, files: Attachment[]) =>
  db.transaction(async (tx) => {
    const first = await tx.query(
      `UPDATE emails SET attachment_count = $2
       WHERE id = $1 AND attachment_count = 0 AND raw IS NOT NULL RETURNING id`,
      [emailId, files.length],
    );
    if (first.length === 0) return;
    for (const { filename, contentType, contentId, content } of files) {
      await tx.query(
        `INSERT INTO email_attachments (id, email_id, filename, content_type, content_id, content)
         VALUES ($1, $2, $3, $4, $5, $6)`,
        [newId(), emailId, filename, contentType, contentId, content],
      );
    }
  });
