import { insertHandoversFrom, type ChannelSpec } from '#handover';
import type { Sql } from '#platform/database';

export const WEBHOOK_CHANNEL: ChannelSpec = { name: 'webhook', idsPerJob: 10 };

export interface AddressedEvent {
  accountId: string;
  type: string;
  /** The request body, as text: every attempt sends the same bytes. */
  payload: string;
  /** One for each webhook that wants it. */
  copies: { id: string; webhookId: string }[];
}

/**
 * CTEs that store events and their hand-overs; run again with the same ids, they store nothing.
 * `json` is a jsonb array of `AddressedEvent`.
 */
export const insertEventsFrom = (json: string) => [
  `given_event AS (
     SELECT id, "webhookId", "accountId", type, payload
     FROM jsonb_to_recordset(${json}) AS event ("accountId" uuid, type text, payload text, copies jsonb),
       jsonb_to_recordset(copies) AS copy (id uuid, "webhookId" uuid))`,
  `stored_event AS (
     INSERT INTO webhook_events (id, webhook_id, type, payload, created_at)
     SELECT id, "webhookId", type, payload, now() FROM given_event
     ON CONFLICT DO NOTHING RETURNING id)`,
  // The lane is the webhook, so that a slow endpoint holds up only its own events.
  `event_handover AS (${insertHandoversFrom(
    WEBHOOK_CHANNEL.name,
    `SELECT id, "accountId", "webhookId", NULL::timestamptz, NULL::timestamptz
     FROM given_event JOIN stored_event USING (id)`,
  )})`,
];

const INSERT = `WITH ${insertEventsFrom('$1').join(', ')} SELECT`;

export const insertEvents = (sql: Sql, events: AddressedEvent[]) =>
  sql.query(INSERT, [JSON.stringify(events)]);
