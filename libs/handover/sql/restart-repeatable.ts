import type { Sql } from '#platform/database';

/**
 * Queues a row again from any state and clears its progress. An attempt in flight loses its lease.
 * Only for a channel that never marks, whose messages may safely arrive twice.
 */
export const restartRepeatable = (sql: Sql, channel: string, id: string) =>
  sql.query(
    `UPDATE handovers SET state = 'queued', due_at = now(), progress = NULL,
       lease_token = NULL, lease_until = NULL, updated_at = now()
     WHERE id = $1 AND channel = $2 AND (SELECT commit_durably(10000))`,
    [id, channel],
  );
