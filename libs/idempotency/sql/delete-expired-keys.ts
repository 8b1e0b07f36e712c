import type { Sql } from '#platform/database';
import type { KeyScope } from '../key.js';

/** Frees one key for reuse. The expiry test spares a key that another request has just taken over. */
export async function deleteKeyIfExpired(sql: Sql, { accountId, route, key }: KeyScope) {
  await sql.query(
    `DELETE FROM idempotency_keys
     WHERE key = $1 AND account_id = $2 AND route = $3 AND expires_at <= now()`,
    [key, accountId, route],
  );
}

/** An expired key replays nothing, but for a week an operator can still search by it. */
export async function deleteLongExpiredKeys(sql: Sql, limit: number): Promise<number> {
  const longExpired = `expires_at < now() - interval '7 days'`;
  const deleted = await sql.query(
    `DELETE FROM idempotency_keys
     WHERE ${longExpired} AND ctid = ANY (ARRAY(
       SELECT ctid FROM idempotency_keys WHERE ${longExpired}
       ORDER BY expires_at LIMIT $1 FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [limit],
  );
  return deleted.length;
}
