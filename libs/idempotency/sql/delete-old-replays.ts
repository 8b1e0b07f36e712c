import type { Sql } from '#platform/database';

const OLD = `last_at < now() - interval '30 days'`;

/** The counts are only for timelines in the console. A key replays as before without them. */
export async function deleteOldReplays(sql: Sql, limit: number): Promise<number> {
  const deleted = await sql.query(
    `DELETE FROM replays
     WHERE ${OLD} AND ctid = ANY (ARRAY(
       SELECT ctid FROM replays WHERE ${OLD} ORDER BY last_at LIMIT $1 FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [limit],
  );
  return deleted.length;
}
