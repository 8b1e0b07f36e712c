import type { Sql } from '#platform/database';
import { UTC_TODAY } from './charge-quota.js';

/** Only today's use is read. Yesterday's stays, since a charge that began before midnight may still commit. */
export async function deleteOldQuotaUsage(sql: Sql, limit: number): Promise<number> {
  const deleted = await sql.query(
    `DELETE FROM quota_usage
     WHERE ctid = ANY (ARRAY(
       SELECT ctid FROM quota_usage WHERE day < ${UTC_TODAY} - 1
       ORDER BY day LIMIT $1 FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [limit],
  );
  return deleted.length;
}
