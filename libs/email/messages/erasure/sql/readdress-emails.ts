import { eraseHandoversFrom } from '#handover';
import type { Sql } from '#platform/database';
import type { AddressedEmail } from '../without-address.js';

export const readAddressedEmails = (sql: Sql, ids: string[]) =>
  sql.query<AddressedEmail>(
    `SELECT id, idempotency_key AS "idempotencyKey", message_id AS "messageId", "from",
       envelope_from AS "envelopeFrom", envelope_to AS "envelopeTo", to_json("to") AS "to",
       to_json(cc) AS cc, to_json(bcc) AS bcc, to_json(reply_to) AS "replyTo", state, progress, mark
     FROM emails JOIN handovers USING (id) WHERE id = ANY ($1)`,
    [ids],
  );

/** Stores the emails and their hand-overs as `withoutAddress` gave them. */
export async function readdressEmails(
  sql: Sql,
  emails: Omit<AddressedEmail, 'state' | 'envelopeFrom'>[],
) {
  await sql.query(
    `WITH given AS (
       SELECT * FROM jsonb_to_recordset($1) AS given (id uuid, "idempotencyKey" text, "messageId" text,
         "from" text, "envelopeTo" text[], "to" text[], cc text[], bcc text[], "replyTo" text[],
         progress jsonb, mark jsonb)
     ), readdressed AS (
       UPDATE emails SET idempotency_key = "idempotencyKey", message_id = "messageId", "from" = given."from",
         envelope_to = "envelopeTo", "to" = given."to", cc = given.cc, bcc = given.bcc, reply_to = "replyTo"
       FROM given WHERE emails.id = ANY ($2) AND emails.id = given.id
     )
     ${eraseHandoversFrom('given', '$2')}`,
    [JSON.stringify(emails), emails.map(({ id }) => id)],
  );
}
