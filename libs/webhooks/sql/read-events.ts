import type { Sql } from '#platform/database';
import type { ListWindow } from '#platform/paging';
import type { WebhookEventSummary } from '../views.js';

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
    WebhookEventSummary & { next_attempt_at: Date | null; payload: string }
  >(
    `SELECT ${SUMMARY}, CASE WHEN state = 'queued' THEN due_at END AS next_attempt_at, payload
     FROM webhook_events JOIN handovers USING (id) WHERE webhook_id = $1 AND id = $2`,
    [webhookId, id],
  );
  return event;
}
