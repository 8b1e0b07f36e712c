import type { Addition } from '#handover';
import { ERASED } from '#platform/database';
import type { WebhookAttempt } from '../webhook-attempt.entity.js';
import { LOCKED_PAYLOAD_VERSION } from './read-payloads.js';

export type NewAttempt = WebhookAttempt & { payloadVersion: string };

// A response can echo the payload, so it is not kept if something has been erased from that meanwhile,
// or may be about to be.
const INSERT = `attempted AS (
  INSERT INTO webhook_attempts (id, event_id, http_status_code, response, sent_at)
  SELECT id, "eventId", "httpStatusCode",
    CASE WHEN stored.version = "payloadVersion" THEN response ELSE '${ERASED}' END, "sentAt"
  FROM jsonb_to_recordset($4) AS given
    (id uuid, "eventId" uuid, "httpStatusCode" integer, response text, "sentAt" timestamptz, "payloadVersion" text),
  LATERAL (SELECT ${LOCKED_PAYLOAD_VERSION} AS version FROM webhook_events WHERE id = given."eventId" LIMIT 1) stored
  ON CONFLICT DO NOTHING)`;

/** Stores each even if its outcome is not recorded, as when a replay has taken the lease. */
export const insertAttempts = (attempts: NewAttempt[]): Addition => ({
  ctes: [INSERT],
  values: [JSON.stringify(attempts)],
});
