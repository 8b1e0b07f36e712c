import type { Addition } from '#handover';
import type { WebhookAttempt } from '../webhook-attempt.entity.js';

const INSERT = `attempted AS (
  INSERT INTO webhook_attempts (id, event_id, http_status_code, response, sent_at)
  SELECT * FROM jsonb_to_recordset($4) AS given
    (id uuid, "eventId" uuid, "httpStatusCode" integer, response text, "sentAt" timestamptz)
  WHERE EXISTS (SELECT FROM webhook_events WHERE id = given."eventId") ON CONFLICT DO NOTHING)`;

/** Stores each even if its outcome is not recorded, as when a replay has taken the lease. */
export const insertAttempts = (attempts: WebhookAttempt[]): Addition => ({
  ctes: [INSERT],
  values: [JSON.stringify(attempts)],
});
