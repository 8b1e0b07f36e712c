import type { Sql } from '#platform/database';

/** Deletes those of these keys that have expired, and counts the rest: without them a retry would send again. */
export async function eraseExpiredKeys(sql: Sql, accountId: string, keys: string[]) {
  const theirs = 'key = ANY ($2) AND account_id = $1';
  const kept = await sql.query(
    `WITH deleted AS (DELETE FROM idempotency_keys WHERE ${theirs} AND expires_at <= now())
     SELECT 1 FROM idempotency_keys WHERE ${theirs} AND (expires_at <= now()) IS NOT TRUE`,
    [accountId, keys],
  );
  return kept.length;
}
