import { filterInTurns } from '#platform/concurrency';
import { ERASED, ERASURE_SCAN_TIMEOUT_MS, type Database, type Sql } from '#platform/database';
import { scanIds } from '#platform/paging';
import { entryKeysOf, keysOf } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { isSamePerson } from '../matching/is-same-person.js';
import { Likeness } from '../matching/likeness.js';
import { ADDRESS_FIELDS } from '../sql/address-columns.js';
import { changeCount } from '../sql/change-count.js';

type Stored = PostalAddress & { id: string };

async function* findListsAt(db: Database, accountId: string, person: PostalAddress) {
  const lists = `SELECT id FROM lists WHERE account_id = $1
    AND EXISTS (SELECT FROM recipients WHERE list_id = lists.id AND address_key = $2)`;
  for await (const ids of scanIds(db, lists, [accountId, keysOf(person).addressKey])) yield* ids;
}

async function* findInList(sql: Sql, accountId: string, listId: string, person: PostalAddress) {
  const household = 'SELECT id FROM recipients WHERE list_id = $1 AND address_key = $2';
  for await (const ids of scanIds(sql, household, [listId, keysOf(person).addressKey])) {
    const rows = await sql.query<Stored>(
      `SELECT id, ${ADDRESS_FIELDS} FROM recipients WHERE id = ANY ($1)`,
      [ids],
    );
    const theirs = await filterInTurns(accountId, rows, (one) => isSamePerson(one, person));
    if (theirs.length > 0) yield theirs.map(({ id }) => id);
  }
}

/** The ids of the recipients that `eraseFromLists` would delete, a group at a time. */
export async function* findInLists(db: Database, accountId: string, person: PostalAddress) {
  for await (const listId of findListsAt(db, accountId, person))
    yield* findInList(db, accountId, listId, person);
}

/** Deletes the person from every list of the account. Gives the number of recipients deleted. */
export async function eraseFromLists(db: Database, accountId: string, person: PostalAddress) {
  let deleted = 0;
  for await (const listId of findListsAt(db, accountId, person)) {
    deleted += await db.transaction(async (tx) => {
      await tx.query('SELECT FROM lists WHERE id = $1 FOR NO KEY UPDATE', [listId]);
      let count = 0;
      for await (const ids of findInList(tx, accountId, listId, person)) {
        await tx.query('DELETE FROM recipients WHERE id = ANY ($1)', [ids]);
        count += ids.length;
      }
      if (count > 0) await changeCount(tx, listId, -count);
      return count;
    });
  }
  return deleted;
}

/** The ids of the do-not-mail entries that name the person, a group at a time. */
export async function* findInDoNotMail(db: Database, accountId: string, person: PostalAddress) {
  const likely = `SELECT id FROM do_not_mail WHERE account_id = $1 AND (match_key = ANY ($2)
    OR id = ANY (ARRAY(SELECT entry_id FROM do_not_mail_keys WHERE key = ANY ($3))))`;
  const keys = [
    Object.values(entryKeysOf(person)),
    new Likeness(person).lookupKeys(accountId, 'person'),
  ];
  const { addressKey } = keysOf(person);
  for await (const ids of scanIds(db, likely, [accountId, ...keys])) {
    const theirs = await filterInTurns(
      accountId,
      await db.query<Stored>(`SELECT id, ${ADDRESS_FIELDS} FROM do_not_mail WHERE id = ANY ($1)`, [
        ids,
      ]),
      (entry) => keysOf(entry).addressKey === addressKey && isSamePerson(entry, person),
    );
    if (theirs.length > 0) yield theirs.map(({ id }) => id);
  }
}

/**
 * Gives the number of entries, which stay: the match key is a hash, and is all that one needs to go
 * on stopping letters.
 */
export async function eraseFromDoNotMail(db: Database, accountId: string, person: PostalAddress) {
  let count = 0;
  for await (const ids of findInDoNotMail(db, accountId, person)) {
    await db.query(
      `WITH unkeyed AS (DELETE FROM do_not_mail_keys WHERE entry_id = ANY ($1))
       UPDATE do_not_mail SET erased = true, name = $2, company = NULL, address_line1 = $2,
         address_line2 = NULL, city = '', state = NULL, postal_code = '', reason = NULL
       WHERE id = ANY ($1)`,
      [ids, ERASED],
    );
    count += ids.length;
  }
  return count;
}

/** The names of the custom `fields` that are `lowerCaseValue` or have it in a list or object, as an SQL array. */
export const fieldsHolding = (fields: string, lowerCaseValue: string) =>
  `ARRAY(SELECT key FROM jsonb_each(${fields}) WHERE CASE
     WHEN jsonb_typeof(value) = 'string' THEN lower(value #>> '{}') = ${lowerCaseValue}
     ELSE EXISTS (SELECT FROM jsonb_path_query(value, 'strict $.**') AS part
       WHERE lower(part #>> '{}') = ${lowerCaseValue}) END)`;

const HOLDING = fieldsHolding('fields', 'ANY ($2)');

async function scanForCount(db: Database, text: string, values: unknown[]): Promise<number> {
  return (await db.query<{ count: number }>(text, values, ERASURE_SCAN_TIMEOUT_MS))[0]?.count ?? 0;
}

/** How many recipients, or how many of those `among`, `eraseFromRecipientFields` would change. */
export const countRecipientsHolding = (
  db: Database,
  accountId: string,
  spellings: string[],
  among?: string[],
) =>
  scanForCount(
    db,
    `SELECT count(*) FROM recipients
     WHERE account_id = $1 AND ($3::uuid[] IS NULL OR id = ANY ($3)) AND ${HOLDING} <> '{}'`,
    [accountId, spellings, among],
  );

/**
 * Removes the custom fields that hold a spelling of an email address, and gives the number of recipients
 * changed. The address may be an agent's or a partner's, so the recipient stays.
 */
export const eraseFromRecipientFields = (db: Database, accountId: string, spellings: string[]) =>
  scanForCount(
    db,
    `WITH changed AS (
       UPDATE recipients SET fields = fields - ${HOLDING}, updated_at = now()
       WHERE account_id = $1 AND ${HOLDING} <> '{}' RETURNING 1)
     SELECT count(*) FROM changed`,
    [accountId, spellings],
  );
