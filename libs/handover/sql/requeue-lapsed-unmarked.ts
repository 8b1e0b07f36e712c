import type { Sql } from '#platform/database';

/** No mark means that nothing left, and the old holder's token can no longer make one. */
export async function requeueLapsedUnmarked(sql: Sql, channel: string): Promise<number> {
  const requeued = await sql.query(
    `UPDATE handovers SET state = 'queued', lapses = least(lapses + 1, 100),
       lease_token = NULL, lease_until = NULL, updated_at = now()
     WHERE id = ANY (ARRAY(
       SELECT id FROM handovers WHERE channel = $1 AND lease_until < now() AND state = 'claimed'
       ORDER BY lease_until LIMIT 5000 FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [channel],
  );
  return requeued.length;
}
