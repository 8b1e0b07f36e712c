import { NIL } from 'uuid';
import { mapInTurns } from '#platform/concurrency';
import { ERASED, type Sql } from '#platform/database';
import { liveAccountOf } from '#platform/ids';
import { MB } from '#platform/units';
import type { Bundle, EventData } from '../bundle.js';

/**
 * Which events to rewrite: by any of some parts of the payload, by one in lower case, or by email. Only
 * those that carry an email's headers are found by an index.
 */
type EventFilter =
  { texts: string[] } | { lowerCaseText: string } | { emailIds: string[]; withHeaders?: true };
type Rewrite = (data: EventData) => EventData;

/** Many, as without an index each statement goes through all of the rows again. */
const ROWS_PER_SCAN = 20_000;
const ROWS_PER_PAGE = 200;
const BYTES_PER_PAGE = 2 * MB;

interface Found {
  id: string;
  bytes: number;
}

interface Stored {
  id: string;
  payload: string;
}

function conditionOf(filter: EventFilter): [condition: string, value: unknown] {
  if ('texts' in filter) {
    return [
      'EXISTS (SELECT FROM unnest($2::text[]) part WHERE strpos(payload, part) > 0)',
      filter.texts,
    ];
  }
  if ('lowerCaseText' in filter) return ['strpos(lower(payload), $2) > 0', filter.lowerCaseText];
  const aboutEmails = `substring(payload FROM '"email_id":"([^"]+)"') = ANY ($2)`;
  const hasHeaders = filter.withHeaders ? ` AND strpos(payload, '"headers":[') > 0` : '';
  return [aboutEmails + hasHeaders, filter.emailIds];
}

/**
 * Erases from stored events. They keep their ids and shapes, so one that is waiting is still
 * delivered. An endpoint's response can echo the payload, so the responses to a changed event go.
 *
 * Of bundled events, `rewrite` is given the shared fields once, and then each event's own fields.
 */
export async function rewriteEvents(
  sql: Sql,
  accountIds: string[],
  filter: EventFilter,
  rewrite: Rewrite,
): Promise<void> {
  const [condition, value] = conditionOf(filter);
  const [lane] = accountIds;
  if (lane === undefined) return;
  const bundles = lockInPages(sql, 'webhook_bundles', `account_id = ANY ($1) AND ${condition}`, [
    accountIds,
    value,
  ]);
  for await (const page of bundles) {
    await sql.query(
      `WITH answers AS (
       UPDATE webhook_attempts SET response = $3
       WHERE event_id = ANY (ARRAY(SELECT id FROM webhook_events WHERE bundle_id = ANY ($1))))
     UPDATE webhook_bundles SET payload = given.payload
     FROM unnest($1::uuid[], $2::text[]) AS given (id, payload) WHERE webhook_bundles.id = given.id`,
      [...(await changedOf(lane, page, rewrite)), ERASED],
    );
  }

  // A live webhook may hold test events too. Its hand-over says whose an event is, as an email's id does.
  const isOwn =
    'emailIds' in filter
      ? 'true'
      : '(SELECT account_id FROM handovers WHERE id = webhook_events.id) = ANY ($1)';
  const events = lockInPages(
    sql,
    'webhook_events',
    `webhook_id = ANY (ARRAY(SELECT id FROM webhooks WHERE account_id = ANY ($1::uuid[] || $3::uuid[])))
       AND ${condition} AND ${isOwn}`,
    [accountIds, value, accountIds.map(liveAccountOf)],
  );
  for await (const page of events) {
    await sql.query(
      `WITH answers AS (UPDATE webhook_attempts SET response = $3 WHERE event_id = ANY ($1))
     UPDATE webhook_events SET payload = given.payload
     FROM unnest($1::uuid[], $2::text[]) AS given (id, payload) WHERE webhook_events.id = given.id`,
      [...(await changedOf(lane, page, rewrite)), ERASED],
    );
  }
}

/** One campaign can have millions of events, so neither their ids nor their payloads are all in memory. */
async function* lockInPages(sql: Sql, table: string, where: string, values: unknown[]) {
  for (let after: string | undefined = NIL; after;) {
    const rows: Found[] = await sql.query(
      `SELECT id, octet_length(payload) AS bytes FROM ${table} WHERE ${where} AND id > $${values.length + 1}
       ORDER BY id LIMIT ${ROWS_PER_SCAN} FOR NO KEY UPDATE`,
      [...values, after],
    );
    yield* readInPages(sql, table, rows);
    after = rows[ROWS_PER_SCAN - 1]?.id;
  }
}

async function* readInPages(sql: Sql, table: string, rows: Found[]) {
  let ids: string[] = [];
  let pageBytes = 0;
  for (const [index, { id, bytes }] of rows.entries()) {
    pageBytes += bytes;
    if (ids.push(id) < ROWS_PER_PAGE && pageBytes < BYTES_PER_PAGE && index < rows.length - 1)
      continue;
    yield await sql.query<Stored>(`SELECT id, payload FROM ${table} WHERE id = ANY ($1)`, [ids]);
    [ids, pageBytes] = [[], 0];
  }
}

/** Gives their ids, and their new payloads. */
async function changedOf(lane: string, rows: Stored[], rewrite: Rewrite) {
  const rewritten = await mapInTurns(lane, rows, ({ id, payload: before }) => {
    const stored = JSON.parse(before) as { data: EventData } & Partial<Bundle>;
    const events = stored.events?.map(({ type, data }) => {
      // A field that the rewrite adds here would hide the shared one of that name.
      const own = Object.entries(rewrite(data)).filter(([field]) => field in data);
      return { type, data: Object.fromEntries(own) };
    });
    const payload = JSON.stringify({ ...stored, data: rewrite(stored.data), events });
    return payload === before ? [] : [{ id, payload }];
  });
  const changed = rewritten.flat();
  return [changed.map(({ id }) => id), changed.map(({ payload }) => payload)];
}
