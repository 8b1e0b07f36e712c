import type { ListWindow, Sql } from '#database';
import type { Attachment } from '#mime';

export interface StoredAttachment extends Omit<Attachment, 'content'> {
  id: string;
  emailId: string;
  size: number;
  secret: string;
}

const SELECT = `
  SELECT id, email_id AS "emailId", filename, content_type AS "contentType",
    content_id AS "contentId", octet_length(content) AS size, secret
  FROM email_attachments`;

export const findAttachment = async (sql: Sql, emailId: string, id: string) =>
  (
    await sql.query<StoredAttachment>(`${SELECT} WHERE email_id = $1 AND id = $2`, [emailId, id])
  )[0];

export const listAttachments = (
  sql: Sql,
  emailId: string,
  { operator, cursor, order, take }: ListWindow,
) =>
  sql.query<StoredAttachment>(
    `${SELECT} WHERE email_id = $1 AND id ${operator} $2 ORDER BY id ${order} LIMIT $3`,
    [emailId, cursor, take],
  );

const SLICE_BYTES = 1024 * 1024;

/** A slice at a time, so that a slow reader holds neither the whole file nor a connection. */
export async function* readAttachment(sql: Sql, { id, size }: StoredAttachment) {
  for (let at = 0; at < size; at += SLICE_BYTES) {
    const [row] = await sql.query<{ slice: Buffer }>(
      'SELECT substr(content, $2, $3) AS slice FROM email_attachments WHERE id = $1',
      [id, at + 1, SLICE_BYTES],
    );
    if (!row) throw new Error('The attachment was deleted while it was being read');
    yield row.slice;
  }
}
