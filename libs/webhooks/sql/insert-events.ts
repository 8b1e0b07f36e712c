import { insertHandoversFrom, type ChannelSpec } from '#handover';
import type { Sql } from '#platform/database';
import type { Subscriber } from './find-subscribers.js';

export const WEBHOOK_CHANNEL: ChannelSpec = { name: 'webhook', idsPerJob: 40 };

/** Either one event with its `copies`, or a `bundle` with none yet. */
export interface AddressedEvent {
  accountId: string;
  causeId?: string;
  /** The request body or the bundle, as text: every attempt sends the same bytes. */
  payload: string;
  /** One for each webhook that wants it. */
  copies: { id: string; webhookId: string; type: string }[];
  bundle?: { id: string; subscribers: Subscriber[]; deliveries: number };
}

/** The lane is the webhook, so that a slow endpoint holds up only its own events. */
export const insertDeliveriesFrom = (source: string) =>
  insertHandoversFrom(
    WEBHOOK_CHANNEL.name,
    `SELECT id, "accountId", "webhookId", NULL::timestamptz, NULL::timestamptz FROM ${source}`,
  );

/**
 * CTEs that store events and their hand-overs; run again with the same ids, they store nothing.
 * `json` is a jsonb array of `AddressedEvent`, of which those that meet `condition` are stored.
 */
export const insertEventsFrom = (json: string, condition = 'true') => [
  `addressed AS (
     SELECT * FROM jsonb_to_recordset(${json})
       AS event ("accountId" uuid, "causeId" uuid, payload text, copies jsonb, bundle jsonb)
     WHERE ${condition})`,
  `stored_bundle AS (
     INSERT INTO webhook_bundles (id, account_id, payload, subscribers, deliveries, created_at)
     SELECT id, "accountId", payload, subscribers, deliveries, now()
     FROM addressed, jsonb_to_record(bundle) AS given (id uuid, subscribers jsonb, deliveries integer)
     WHERE bundle IS NOT NULL ON CONFLICT DO NOTHING)`,
  `given_event AS (
     SELECT id, "webhookId", "accountId", type, payload
     FROM addressed, jsonb_to_recordset(copies) AS copy (id uuid, "webhookId" uuid, type text))`,
  `stored_event AS (
     INSERT INTO webhook_events (id, webhook_id, type, payload, created_at)
     SELECT id, "webhookId", type, payload, now() FROM given_event
     ON CONFLICT DO NOTHING RETURNING id)`,
  `event_handover AS (${insertDeliveriesFrom('given_event JOIN stored_event USING (id)')})`,
];

const INSERT = `WITH ${insertEventsFrom('$1').join(', ')} SELECT`;

export const insertEvents = (sql: Sql, events: AddressedEvent[]) =>
  sql.query(INSERT, [JSON.stringify(events)]);
