import type { Sql } from '#platform/database';
import { anyIdSql } from '#platform/ids';
import { hasWebhook } from '#webhooks';
import type { EmailEvent } from '../email-report.js';
import type { StoredEmail } from '../reported-email.js';

const EVENT = `email_id AS "emailId", place, round, kind, account_id AS "accountId", relay, source,
  detail, bounce, is_dropped AS "isDropped", suppresses, is_waiting AS "isWaiting", created_at AS "createdAt"`;

const IN_ORDER = `ORDER BY created_at, place, round,
  array_position('{relayed,delayed,delivered,bounced,complained}', kind)`;

/** Call it once their hand-overs are locked. */
export async function loadEmailsToReport(sql: Sql, ids: string[]): Promise<StoredEmail[]> {
  const rows = await sql.query<{ email: StoredEmail }>(
    `SELECT json_build_object(
       'id', id, 'accountId', e.account_id, 'envelopeTo', envelope_to,
       'isContentRemoved', content_removed_at IS NOT NULL,
       'date', extract(epoch FROM greatest(e.created_at, scheduled_at)),
       'state', state, 'mark', mark, 'progress', progress,
       'events', ARRAY(SELECT to_json(event) FROM (
         SELECT ${EVENT} FROM email_events WHERE email_id = e.id ${IN_ORDER}) event),
       'hasWebhook', ${hasWebhook('e.account_id')}) AS email
     FROM emails e JOIN handovers USING (id) WHERE id = ${anyIdSql('$1')}`,
    [ids],
  );
  return rows.map(({ email }) => email);
}

export const findEvents = (sql: Sql, emailId: string) =>
  sql.query<EmailEvent & { createdAt: Date }>(
    `SELECT ${EVENT} FROM email_events WHERE email_id = $1 AND NOT is_waiting ${IN_ORDER}`,
    [emailId],
  );

export async function saveEvents(sql: Sql, events: EmailEvent[]): Promise<void> {
  if (events.length === 0) return;
  await sql.query(
    `INSERT INTO email_events
       (email_id, place, round, kind, account_id, relay, source, detail, bounce, is_dropped, suppresses,
        is_waiting)
     SELECT * FROM jsonb_to_recordset($1) AS given (
       "emailId" uuid, place integer, round integer, kind text, "accountId" uuid, relay text,
       source text, detail text, bounce jsonb, "isDropped" boolean, suppresses boolean, "isWaiting" boolean)
     ON CONFLICT (email_id, place, round, kind) DO UPDATE
       SET bounce = excluded.bounce, suppresses = excluded.suppresses, is_waiting = excluded.is_waiting`,
    [JSON.stringify(events)],
  );
}

export async function deleteEvents(sql: Sql, events: EmailEvent[]): Promise<void> {
  if (events.length === 0) return;
  await sql.query(
    `DELETE FROM email_events WHERE (email_id, place, round, kind) IN (
       SELECT * FROM jsonb_to_recordset($1) AS given ("emailId" uuid, place integer, round integer, kind text))`,
    [JSON.stringify(events)],
  );
}

/** Emails whose waiting events can now be applied. */
export async function findEndedWaits(sql: Sql, limit: number): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `SELECT DISTINCT email_id AS id FROM email_events
     WHERE is_waiting AND (SELECT state FROM handovers WHERE id = email_id) NOT IN ('claimed', 'handing_over')
     LIMIT $1`,
    [limit],
  );
  return rows.map(({ id }) => id);
}
