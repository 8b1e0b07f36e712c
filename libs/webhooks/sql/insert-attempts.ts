import type { Sql } from '#platform/database';
import type { WebhookAttempt } from '../webhook-attempt.entity.js';

export const insertAttempts = (sql: Sql, attempts: WebhookAttempt[]) =>
  sql.query(
    `INSERT INTO webhook_attempts (id, event_id, http_status_code, response, sent_at)
     SELECT * FROM jsonb_to_recordset($1) AS given
       (id uuid, "eventId" uuid, "httpStatusCode" integer, response text, "sentAt" timestamptz)`,
    [JSON.stringify(attempts)],
  );
