import type { Sql } from '#platform/database';

// Long enough for a row's own job to reach it first.
const GRACE = '100 ms';

/** Hops from lane to lane along the index, so its cost does not grow with any lane's backlog. */
export const findWaitingLanes = (sql: Sql, channel: string, after: string, limit: number) => {
  const oldestOfNextLane = (previous: string) => `
    SELECT lane, due_at FROM handovers WHERE channel = $1 AND state = 'queued' AND lane > ${previous}
    ORDER BY lane, due_at LIMIT 1`;
  return sql.query<{ lane: string; overdue: boolean }>(
    `WITH RECURSIVE oldest AS (
       (${oldestOfNextLane('$2')})
       UNION ALL
       SELECT next.* FROM oldest, LATERAL (${oldestOfNextLane('oldest.lane')}) next
     )
     SELECT lane, due_at < now() - interval '${GRACE}' AS overdue FROM oldest LIMIT $3`,
    [channel, after, limit],
  );
};
