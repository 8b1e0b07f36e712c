import { ERASED, type Sql } from '#platform/database';

export type EventData = Record<string, unknown>;

/** Which events to rewrite: by a part of the payload as written or in lower case, or by email. */
type EventFilter = { text: string } | { lowerCaseText: string } | { emailIds: string[] };

function conditionOf(filter: EventFilter): [condition: string, value: unknown] {
  if ('text' in filter) return ['strpos(payload, $2) > 0', filter.text];
  if ('lowerCaseText' in filter) return ['strpos(lower(payload), $2) > 0', filter.lowerCaseText];
  return [`substring(payload FROM '"email_id":"([^"]+)"') = ANY ($2)`, filter.emailIds];
}

/**
 * Erases from stored events. They keep their ids and shapes, so one that is waiting is still
 * delivered. An endpoint's response can echo the payload, so the responses to a changed event go.
 */
export async function rewriteEvents(
  sql: Sql,
  accountIds: string[],
  filter: EventFilter,
  rewrite: (data: EventData) => EventData,
): Promise<void> {
  const [condition, value] = conditionOf(filter);
  const events = await sql.query<{ id: string; payload: string }>(
    `SELECT id, payload FROM webhook_events
     WHERE webhook_id = ANY (ARRAY(SELECT id FROM webhooks WHERE account_id = ANY ($1))) AND ${condition}
     ORDER BY id FOR NO KEY UPDATE`,
    [accountIds, value],
  );
  const changed = events.flatMap(({ id, payload: before }) => {
    const event = JSON.parse(before) as { data: EventData };
    const payload = JSON.stringify({ ...event, data: rewrite(event.data) });
    return payload === before ? [] : [{ id, payload }];
  });
  await sql.query(
    `WITH answers AS (UPDATE webhook_attempts SET response = $3 WHERE event_id = ANY ($1))
     UPDATE webhook_events SET payload = given.payload
     FROM unnest($1::uuid[], $2::text[]) AS given (id, payload) WHERE webhook_events.id = given.id`,
    [changed.map(({ id }) => id), changed.map(({ payload }) => payload), ERASED],
  );
}
