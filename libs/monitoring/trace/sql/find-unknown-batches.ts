import type { Sql } from '#platform/database';

export interface UnknownBatch {
  id: string;
  /** Both are null for single letters. */
  campaignId: string | null;
  campaignName: string | null;
  accountName: string;
  /** The first few of its single letters, which have no campaign's page to be listed on. */
  singles: { id: string; recipient: unknown }[];
  letters: number;
  attempt: number;
  detail: string | null;
  /** What the worker had written down when it began to hand over. */
  mark: unknown;
  since: Date;
}

export const findUnknownBatches = (sql: Sql, before: string | undefined, take: number) =>
  sql.query<UnknownBatch>(
    `SELECT h.id, c.id AS "campaignId", c.name AS "campaignName", a.name AS "accountName",
       ARRAY(
         SELECT json_build_object('id', id, 'recipient', recipient - 'fields' - 'meanings') FROM letters
         WHERE batch_id = b.id AND status IS NULL AND c.id IS NULL ORDER BY id LIMIT 20) AS singles,
       b.rest AS letters, h.attempt, h.detail, h.mark, h.updated_at AS since
     FROM handovers h JOIN batches b USING (id) LEFT JOIN campaigns c ON c.id = b.campaign_id
       JOIN accounts a ON a.id = h.account_id
     WHERE h.state = 'unknown' AND h.channel = 'print' AND ($1::uuid IS NULL OR h.id < $1)
     ORDER BY h.id DESC LIMIT $2`,
    [before ?? null, take],
  );
