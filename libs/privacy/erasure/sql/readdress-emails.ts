import type { Sql } from '#platform/database';
import { ERASED } from '../erasure.dto.js';
import type { Addressed } from '../without-address.js';

/** Two statements, so that the second sees an erasure that the first had to wait for. */
export async function lockEmails(sql: Sql, ids: string[]): Promise<Addressed[]> {
  await sql.query('SELECT FROM handovers WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE', [ids]);
  return sql.query<Addressed>(
    `SELECT id, idempotency_key AS "idempotencyKey", message_id AS "messageId", "from",
       envelope_from AS "envelopeFrom", envelope_to AS "envelopeTo", "to", cc, bcc,
       reply_to AS "replyTo", state, progress, mark
     FROM emails JOIN handovers USING (id) WHERE id = ANY ($1)`,
    [ids],
  );
}

/** The history keeps its times and states. A relay's words may name anyone in any way, so they go. */
export const WITHOUT_DETAILS = `
  detail = CASE WHEN detail IS NOT NULL THEN '${ERASED}' END,
  history = (SELECT coalesce(jsonb_agg(entry || '{"detail": "${ERASED}"}' ORDER BY place), '[]')
    FROM jsonb_array_elements(history) WITH ORDINALITY AS entries (entry, place))`;

/** Clearing the mark's token keeps a late answer from writing the old addresses back. */
export async function readdressEmails(
  sql: Sql,
  emails: Omit<Addressed, 'state' | 'from' | 'envelopeFrom'>[],
) {
  await sql.query(
    `WITH given AS (
       SELECT * FROM jsonb_to_recordset($1) AS given (id uuid, "idempotencyKey" text, "messageId" text,
         "envelopeTo" text[], "to" text[], cc text[], bcc text[], "replyTo" text[], progress jsonb, mark jsonb)
     ), readdressed AS (
       UPDATE emails SET idempotency_key = "idempotencyKey", message_id = "messageId",
         envelope_to = "envelopeTo", "to" = given."to", cc = given.cc, bcc = given.bcc, reply_to = "replyTo"
       FROM given WHERE emails.id = ANY ($2) AND emails.id = given.id
     )
     UPDATE handovers SET progress = given.progress, mark = given.mark, mark_token = NULL, ${WITHOUT_DETAILS}
     FROM given WHERE handovers.id = ANY ($2) AND handovers.id = given.id`,
    [JSON.stringify(emails), emails.map(({ id }) => id)],
  );
}

/** Says how many of the keys had to stay: without a live key, a retry would send again. */
export async function deleteKeysIfExpired(sql: Sql, accountId: string, keys: string[]) {
  const theirs = 'key = ANY ($2) AND account_id = $1';
  const kept = await sql.query(
    `WITH deleted AS (DELETE FROM idempotency_keys WHERE ${theirs} AND expires_at <= now())
     SELECT 1 FROM idempotency_keys WHERE ${theirs} AND (expires_at <= now()) IS NOT TRUE`,
    [accountId, keys],
  );
  return kept.length;
}
