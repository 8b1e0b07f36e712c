import type { Sql } from '#platform/database';

export interface StoredMessage {
  id: string;
  accountId: string;
  /** 0 unless it came whole and is still kept. */
  size: number;
  attachmentCount: number;
  removedAt: Date | null;
}

export async function findStoredMessage(sql: Sql, id: string): Promise<StoredMessage | undefined> {
  const [found] = await sql.query<StoredMessage>(
    `SELECT id, account_id AS "accountId", coalesce(octet_length(raw), 0) AS size,
       attachment_count AS "attachmentCount", content_removed_at AS "removedAt"
     FROM emails WHERE id = $1`,
    [id],
  );
  return found;
}
