import { ERASURE_SCAN_TIMEOUT_MS, type Database } from '#platform/database';
import type { AddressMatcher } from '../address-matcher.js';

const MAILBOXES = `envelope_to || "to" || cc || bcc || reply_to || "from" || envelope_from`;

export async function findEmailsNaming(db: Database, accountId: string, address: AddressMatcher) {
  const likely = await db.query<{ id: string; mailboxes: string[] }>(
    `SELECT id, ${MAILBOXES} AS mailboxes FROM emails
     WHERE account_id = $1 AND strpos(lower(array_to_string(${MAILBOXES}, ' ')), $2) > 0 ORDER BY id`,
    [accountId, address.searchSuffix],
    ERASURE_SCAN_TIMEOUT_MS,
  );
  return likely
    .filter(({ mailboxes }) => mailboxes.some((one) => address.is(one)))
    .map(({ id }) => id);
}
