import type { Sql } from '#platform/database';

const ROWS_AT_ONCE = 5000;

/**
 * Makes blocked rows due again, in their first order: those of one account, or else everyone's. True
 * when more are left.
 */
export async function wakeBlocked(sql: Sql, channel: string, accountId: string | null) {
  const woken = await sql.query(
    `UPDATE handovers SET blocked = false, due_at = coalesce(first_due_at, due_at)
     WHERE id = ANY (ARRAY(
       SELECT id FROM handovers
       WHERE channel = $1 AND state = 'queued' AND blocked AND ($2::uuid IS NULL OR account_id = $2)
       ORDER BY account_id, first_due_at LIMIT ${ROWS_AT_ONCE} FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [channel, accountId],
  );
  return woken.length === ROWS_AT_ONCE;
}
