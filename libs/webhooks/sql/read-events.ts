import type { Sql } from '#platform/database';
import type { ListWindow } from '#platform/paging';
import type { WebhookEventSummary } from '../views.js';
import { readPayloads, STORED_PAYLOAD, type StoredPayload } from './read-payloads.js';

const SUMMARY = `
  id, type, created_at,
  CASE WHEN state = 'sent' THEN 'success'
    WHEN state IN ('failed', 'canceled') THEN 'failed'
    WHEN attempt = 0 THEN 'pending'
    ELSE 'attempting' END AS status`;

export const listEvents = (sql: Sql, webhookId: string, window: ListWindow) =>
  sql.query<WebhookEventSummary>(
    `SELECT ${SUMMARY} FROM (
       SELECT id, type, created_at FROM webhook_events WHERE webhook_id = $1 AND id ${window.operator} $2
       ORDER BY id ${window.order} LIMIT $3
     ) page JOIN handovers USING (id) ORDER BY id ${window.order}`,
    [webhookId, window.cursor, window.take],
  );

export async function findEvent(sql: Sql, webhookId: string, id: string) {
  const [event] = await sql.query<
    WebhookEventSummary & StoredPayload & { next_attempt_at: Date | null }
  >(
    `SELECT ${SUMMARY}, CASE WHEN state = 'queued' THEN due_at END AS next_attempt_at, ${STORED_PAYLOAD}
     FROM webhook_events JOIN handovers USING (id) WHERE webhook_id = $1 AND id = $2`,
    [webhookId, id],
  );
  if (!event) return undefined;
  const { type, created_at, status, next_attempt_at } = event;
  const payload = (await readPayloads(sql, [event]))(event);
  return { id: event.id, type, created_at, status, next_attempt_at, payload };
}
