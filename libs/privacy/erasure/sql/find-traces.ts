import type { Database } from '#platform/database';
import type { Address } from '../address.js';
import { SEARCH_TIMEOUT_MS } from '../job.js';

const MAILBOXES = `envelope_to || "to" || cc || bcc || reply_to || "from" || envelope_from`;

export async function findEmailsNaming(db: Database, accountId: string, address: Address) {
  const likely = await db.query<{ id: string; mailboxes: string[] }>(
    `SELECT id, ${MAILBOXES} AS mailboxes FROM emails
     WHERE account_id = $1 AND strpos(lower(array_to_string(${MAILBOXES}, ' ')), $2) > 0 ORDER BY id`,
    [accountId, address.clue],
    SEARCH_TIMEOUT_MS,
  );
  return likely
    .filter(({ mailboxes }) => mailboxes.some((one) => address.is(one)))
    .map(({ id }) => id);
}

export async function findLettersTo(db: Database, accountId: string, personKey: string) {
  const letters = await db.query<{ id: string }>(
    `SELECT l.id FROM campaigns c JOIN letters l ON l.campaign_id = c.id
     WHERE c.account_id = $1 AND l.person_key = $2`,
    [accountId, personKey],
    SEARCH_TIMEOUT_MS,
  );
  return letters.map(({ id }) => id);
}
