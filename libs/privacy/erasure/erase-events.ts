import type { Database, Sql } from '#platform/database';
import type { Address } from './address.js';
import { ERASED } from './erasure.dto.js';

type Data = Record<string, unknown>;

/** The fields of an email's event that quote the relay. */
const REPLIES = ['message', 'reason', 'diagnosticCode'];

/**
 * Events keep their ids and shapes, so one that has not been delivered still is. `where` may use
 * `value` as $2. An endpoint's answer can echo what it was sent, so that goes too.
 */
export async function rewriteEvents(
  sql: Sql,
  accountIds: string[],
  where: string,
  value: unknown,
  rewrite: (data: Data) => Data,
): Promise<void> {
  const events = await sql.query<{ id: string; payload: string }>(
    `SELECT id, payload FROM webhook_events
     WHERE webhook_id = ANY (ARRAY(SELECT id FROM webhooks WHERE account_id = ANY ($1))) AND ${where}
     ORDER BY id FOR NO KEY UPDATE`,
    [accountIds, value],
  );
  const changed = events.flatMap(({ id, payload: before }) => {
    const event = JSON.parse(before) as { data: Data };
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

export const eraseFromEvents = (db: Database, accountId: string, address: Address) =>
  db.transaction((tx) =>
    rewriteEvents(tx, [accountId], 'strpos(lower(payload), $2) > 0', address.clue, (data) => {
      const isAboutThem = (data.to as string[] | undefined)?.some((one) => address.is(one));
      return JSON.parse(JSON.stringify(data), (field, value: unknown) => {
        if (isAboutThem && REPLIES.includes(field)) return Array.isArray(value) ? [ERASED] : ERASED;
        return typeof value === 'string' ? address.cutFrom(value) : value;
      }) as Data;
    }),
  );
