import { deleteHandoversFrom } from '#handover';
import type { Sql } from '#platform/database';

const KEPT_FOR = '30 days';

/**
 * Deletes finished events with their attempts and hand-overs, then bundles that have no event left.
 * Gives the larger of the two counts.
 */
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
  const bundles = await sql.query(
    `DELETE FROM webhook_bundles WHERE id = ANY (ARRAY(
       SELECT id FROM webhook_bundles
       WHERE created_at < now() - interval '${KEPT_FOR}' AND subscribers IS NULL
         AND NOT EXISTS (SELECT FROM webhook_events WHERE bundle_id = webhook_bundles.id)
       ORDER BY created_at LIMIT $1 FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [limit],
  );
  return Math.max(deleted.length, bundles.length);
}
