import type { Sql } from '#platform/database';

/** A report follows its email closely, and an address may have had a great many. */
const RECENT_EMAILS = 1000;

/**
 * The copy to which a relay gave this id, unless several have it. It is looked for among the
 * recipient's emails, as an index on the id itself would slow every hand-over.
 * Ordering by the id as text keeps the planner from walking the primary key instead of the GIN index.
 */
export async function findByRelayId(sql: Sql, recipient: string, relayMessageId: string) {
  const [found, another] = await sql.query<{ emailId: string; round: number }>(
    `SELECT DISTINCT id AS "emailId", coalesce((result -> 'round')::integer, 0) AS round
     FROM (
       (SELECT id FROM emails WHERE lower(envelope_to[1]) COLLATE "C" = lower($1) ORDER BY id DESC LIMIT $3)
       UNION ALL
       (SELECT id FROM emails WHERE cardinality(envelope_to) > 1 AND lower_each(envelope_to[2:]) @> ARRAY[lower($1)]
        ORDER BY id::text DESC LIMIT $3)
     ) recent,
     LATERAL (SELECT progress FROM handovers WHERE id = recent.id) handover,
     LATERAL (SELECT jsonb_path_query(progress, '$.results.*')
       UNION ALL SELECT jsonb_path_query(progress, '$.otherCopies[*].result')) AS copy (result)
     WHERE result ->> 'relayMessageId' = $2 LIMIT 2`,
    [recipient, relayMessageId, RECENT_EMAILS],
  );
  return another ? undefined : found;
}
