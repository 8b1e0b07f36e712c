import type { Sql } from '#platform/database';

/**
 * Queues an event again from any state, with a new day of retries. Mail could not be moved like this,
 * but an event is never marked and may arrive twice. An attempt in flight loses its lease.
 */
export const restartDelivery = (sql: Sql, eventId: string) =>
  sql.query(
    `UPDATE handovers SET state = 'queued', due_at = now(), progress = NULL,
       lease_token = NULL, lease_until = NULL, updated_at = now()
     WHERE id = $1 AND channel = 'webhook' AND (SELECT commit_durably(10000))`,
    [eventId],
  );
