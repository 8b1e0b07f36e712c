import type { Sql } from '#platform/database';

/** Books each domain's next check as it takes this one, so workers share them. The gaps grow to 15 minutes. */
export const takeDueChecks = (sql: Sql, limit: number) =>
  sql.query<{ id: string; lastChance: boolean }>(
    `UPDATE domains SET next_check_at =
       now() + least(greatest((now() - pending_since) / 2, interval '10 seconds'), interval '15 minutes')
     WHERE id = ANY (ARRAY(
       SELECT id FROM domains WHERE status = 'pending' AND next_check_at <= now()
       ORDER BY next_check_at LIMIT $1 FOR UPDATE SKIP LOCKED))
     RETURNING id, pending_since < now() - interval '72 hours' AS "lastChance"`,
    [limit],
  );
