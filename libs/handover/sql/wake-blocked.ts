import type { Sql } from '#platform/database';

export interface Waking {
  /** Null is every account. */
  accountId: string | null;
  /** Rows that were blocked again since the waking began are left, or it might never end. */
  begunMsAgo: number;
  limit: number;
}

/** Makes blocked rows due again, in their first order, and says how many. */
export async function wakeBlocked(
  sql: Sql,
  channel: string,
  { accountId, begunMsAgo, limit }: Waking,
) {
  const woken = await sql.query(
    `UPDATE handovers SET blocked = false, due_at = coalesce(first_due_at, due_at)
     WHERE id = ANY (ARRAY(
       SELECT id FROM handovers
       WHERE channel = $1 AND state = 'queued' AND blocked AND ($2::uuid IS NULL OR account_id = $2)
         AND updated_at < now() - $3 * interval '1 ms'
       ORDER BY account_id, first_due_at LIMIT $4 FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [channel, accountId, begunMsAgo, limit],
  );
  return woken.length;
}
