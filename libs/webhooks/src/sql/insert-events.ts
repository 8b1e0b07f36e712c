import type { Sql } from '#database';
import { insertHandoversFrom } from '#idempotency';

export interface EventRow {
  id: string;
  accountId: string;
  webhookId: string;
  type: string;
  /** The request body, as text: every attempt sends the same bytes. */
  payload: string;
}

/** CTEs that store events and their hand-overs. `json` is a jsonb array of `EventRow`. */
export const insertEventsFrom = (json: string) => [
  `given_event AS (
     SELECT * FROM jsonb_to_recordset(${json})
       AS given (id uuid, "accountId" uuid, "webhookId" uuid, type text, payload text))`,
  `stored_event AS (
     INSERT INTO webhook_events (id, webhook_id, type, payload, created_at)
     SELECT id, "webhookId", type, payload, now() FROM given_event
     ON CONFLICT DO NOTHING RETURNING id)`,
  // The lane is the webhook, so that a slow endpoint holds up only its own events.
  `event_handover AS (${insertHandoversFrom(
    'webhook',
    `SELECT id, "accountId", "webhookId", NULL::timestamptz, NULL::timestamptz
     FROM given_event JOIN stored_event USING (id)`,
  )})`,
];

const INSERT = `WITH ${insertEventsFrom('$1').join(', ')} SELECT`;

export const insertEvents = (sql: Sql, rows: EventRow[]) =>
  sql.query(INSERT, [JSON.stringify(rows)]);
