import { deleteHandoversFrom } from '#handover';
import type { Sql } from '#platform/database';

const KEPT_FOR = '30 days';

/** Deletes finished events with their attempts and hand-overs, and says how many. */
export async function deleteOldEvents(sql: Sql, limit: number): Promise<number> {
  const deleted = await sql.query(
    `WITH old AS (
       SELECT id FROM webhook_events JOIN handovers USING (id)
       WHERE created_at < now() - interval '${KEPT_FOR}' AND state IN ('sent', 'failed', 'canceled')
       ORDER BY created_at LIMIT $1 FOR UPDATE SKIP LOCKED
     ), finished AS (${deleteHandoversFrom('SELECT id FROM old')})
     DELETE FROM webhook_events WHERE id = ANY (ARRAY(SELECT id FROM old)) RETURNING 1`,
    [limit],
  );
  return deleted.length;
}
