import type { Sql } from '#platform/database';
import { newId } from '#platform/ids';
import type { DoNotMailEntry } from '../do-not-mail.entity.js';
import { Likeness } from '../matching/likeness.js';
import { ADDRESS_COLUMNS, ADDRESS_RECORD } from './address-columns.js';

export type NewEntry = Omit<DoNotMailEntry, 'id' | 'accountId' | 'erased' | 'createdAt'>;

/**
 * Gives the number of entries that were new. An entry that is there already can only widen, from
 * marketing to all mail. The caller has begun a transaction.
 */
export async function insertDoNotMail(
  tx: Sql,
  accountId: string,
  entries: NewEntry[],
): Promise<number> {
  const rows = entries.map((entry) => ({ id: newId(), accountId, ...entry }));
  const inserted = await tx.query<{ id: string }>(
    `INSERT INTO do_not_mail (account_id, id, scope, applies_to, match_key, reason, ${ADDRESS_COLUMNS})
     SELECT $1, * FROM json_to_recordset($2)
       AS (id uuid, scope text, "appliesTo" text, "matchKey" uuid, reason text, ${ADDRESS_RECORD})
     ON CONFLICT (match_key, account_id) DO NOTHING RETURNING id`,
    [accountId, JSON.stringify(rows)],
  );
  const added = new Set(inserted.map(({ id }) => id));
  await insertLookupKeys(
    tx,
    rows.filter(({ id }) => added.has(id)),
  );
  const widened = rows.filter(({ id, appliesTo }) => !added.has(id) && appliesTo === 'all');
  if (widened.length > 0) {
    await tx.query(
      `UPDATE do_not_mail SET applies_to = 'all'
       WHERE match_key = ANY ($2) AND account_id = $1 AND applies_to <> 'all'`,
      [accountId, widened.map(({ matchKey }) => matchKey)],
    );
  }
  return added.size;
}

export type KeyedEntry = Omit<NewEntry, 'matchKey' | 'reason' | 'appliesTo'> & {
  id: string;
  accountId: string;
};

export async function insertLookupKeys(sql: Sql, entries: KeyedEntry[]): Promise<void> {
  const rows = entries.flatMap((entry) =>
    new Likeness(entry).lookupKeys(entry.accountId, entry.scope).map((key) => [key, entry.id]),
  );
  await sql.query(
    'INSERT INTO do_not_mail_keys (key, entry_id) SELECT * FROM unnest($1::uuid[], $2::uuid[])',
    [rows.map(([key]) => key), rows.map(([, id]) => id)],
  );
}
