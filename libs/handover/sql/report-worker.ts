import type { Sql } from '#platform/database';

/** Tells operators that this worker serves the channel, and what is in its way. */
export async function reportWorker(sql: Sql, id: string, channel: string, trouble?: string) {
  await sql.query(
    `WITH forgotten AS (DELETE FROM workers WHERE id <> $1 AND seen_at < now() - interval '1 hour')
     INSERT INTO workers (id, channel, trouble, seen_at) VALUES ($1, $2, $3, now())
     ON CONFLICT (id, channel) DO UPDATE SET trouble = excluded.trouble, seen_at = excluded.seen_at`,
    [id, channel, trouble ?? null],
  );
}
