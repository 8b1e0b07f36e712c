import { ERASED, ERASURE_SCAN_TIMEOUT_MS, type Database } from '#platform/database';
import { keysOf, type Keys } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { changeCount } from '../sql/change-count.js';

/** Deletes the person from every list of the account. Gives the number of recipients deleted. */
export async function eraseFromLists(db: Database, accountId: string, keys: Keys) {
  const theirs = 'address_key = $2 AND person_key = $3';
  const lists = await db.query<{ id: string }>(
    `SELECT id FROM lists WHERE account_id = $1
       AND EXISTS (SELECT FROM recipients WHERE list_id = lists.id AND ${theirs})`,
    [accountId, keys.addressKey, keys.personKey],
    ERASURE_SCAN_TIMEOUT_MS,
  );
  let deleted = 0;
  for (const { id } of lists) {
    deleted += await db.transaction(async (tx) => {
      await tx.query('SELECT FROM lists WHERE id = $1 FOR NO KEY UPDATE', [id]);
      const { length } = await tx.query(
        `DELETE FROM recipients WHERE list_id = $1 AND ${theirs} RETURNING 1`,
        [id, keys.addressKey, keys.personKey],
      );
      await changeCount(tx, id, -length);
      return length;
    });
  }
  return deleted;
}

/** The entries stay: the match key is a hash, and is all that one needs to go on stopping letters. */
export async function eraseFromDoNotMail(db: Database, accountId: string, keys: Keys) {
  const entries = await db.query<PostalAddress & { id: string }>(
    `SELECT id, name, company, address_line1 AS "addressLine1", address_line2 AS "addressLine2",
       city, state, postal_code AS "postalCode", country
     FROM do_not_mail WHERE account_id = $1 AND match_key IN ($2, $3)`,
    [accountId, keys.addressKey, keys.personKey],
  );
  await db.query(
    `UPDATE do_not_mail SET name = $2, company = NULL, address_line1 = $2, address_line2 = NULL,
       city = '', state = NULL, postal_code = '', reason = NULL WHERE id = ANY ($1)`,
    [
      entries.filter((entry) => keysOf(entry).personKey === keys.personKey).map(({ id }) => id),
      ERASED,
    ],
  );
}

/** The names of the custom `fields` that are `lowerCaseValue` or have it in a list or object, as an SQL array. */
export const fieldsHolding = (fields: string, lowerCaseValue: string) =>
  `ARRAY(SELECT key FROM jsonb_each(${fields}) WHERE CASE
     WHEN jsonb_typeof(value) = 'string' THEN lower(value #>> '{}') = ${lowerCaseValue}
     ELSE EXISTS (SELECT FROM jsonb_path_query(value, 'strict $.**') AS part
       WHERE lower(part #>> '{}') = ${lowerCaseValue}) END)`;

/**
 * Removes the custom fields that hold an email address, and gives the number of recipients changed.
 * The address may be an agent's or a partner's, so the recipient stays.
 */
export async function eraseFromRecipientFields(db: Database, accountId: string, address: string) {
  const holding = fieldsHolding('fields', '$2');
  const changed = await db.query(
    `UPDATE recipients SET fields = fields - ${holding}, updated_at = now()
     WHERE account_id = $1 AND ${holding} <> '{}' RETURNING 1`,
    [accountId, address],
    ERASURE_SCAN_TIMEOUT_MS,
  );
  return changed.length;
}
