import type { Attachment } from '#email/mime';
import type { Sql } from '#platform/database';
import type { ListWindow } from '#platform/paging';

export interface StoredAttachment extends Omit<Attachment, 'content'> {
  id: string;
  emailId: string;
  accountId: string;
  size: number;
  secret: string;
}

const SELECT = `
  SELECT id, email_id AS "emailId", filename, content_type AS "contentType",
    content_id AS "contentId", octet_length(content) AS size, secret,
    (SELECT account_id FROM emails WHERE emails.id = email_id) AS "accountId"
  FROM email_attachments`;

export const findAttachment = async (sql: Sql, emailId: string, id: string) =>
  (
    await sql.query<StoredAttachment>(`${SELECT} WHERE email_id = $1 AND id = $2`, [emailId, id])
  )[0];

export const allAttachments = (sql: Sql, emailId: string) =>
  sql.query<StoredAttachment>(`${SELECT} WHERE email_id = $1 ORDER BY id`, [emailId]);

export const listAttachments = (
  sql: Sql,
  emailId: string,
  { operator, cursor, order, take }: ListWindow,
) =>
  sql.query<StoredAttachment>(
    `${SELECT} WHERE email_id = $1 AND id ${operator} $2 ORDER BY id ${order} LIMIT $3`,
    [emailId, cursor, take],
  );
