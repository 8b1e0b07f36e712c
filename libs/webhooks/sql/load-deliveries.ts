import type { Sql } from '#platform/database';
import { anyIdSql } from '#platform/ids';
import { PAYLOAD_VERSION, STORED_PAYLOAD, type StoredPayload } from './read-payloads.js';

export type Delivery = StoredPayload & {
  id: string;
  endpoint: string;
  secrets: string[];
  payloadVersion: string;
};

/** Leaves out the events of a webhook that has since been disabled or deleted. */
export const loadDeliveries = (sql: Sql, eventIds: string[]) =>
  sql.query<Delivery>(
    `SELECT webhook_events.id, ${STORED_PAYLOAD}, ${PAYLOAD_VERSION} AS "payloadVersion", endpoint,
       CASE WHEN rotated_at > now() - interval '24 hours' THEN ARRAY[signing_secret, previous_secret]
         ELSE ARRAY[signing_secret] END AS secrets
     FROM webhook_events JOIN webhooks ON webhooks.id = webhook_id
     WHERE webhook_events.id = ${anyIdSql('$1')} AND status = 'enabled'`,
    [eventIds],
  );
