import type { Sql } from '#platform/database';
import type { Dedupe } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { ADDRESS_FIELDS } from './address-columns.js';
import { findByKeys, keysIn } from './find-by-keys.js';

/** Whose letters these are, and what for. A letter design is one. */
export interface Mailing {
  accountId: string;
  useType: 'marketing' | 'operational';
}

const APPLIES = `account_id = $1 AND applies_to IN ('all', $2)`;

/** Which kinds of entry apply, so that no time goes on looking for the others. */
export async function kindsOfEntry(sql: Sql, { accountId, useType }: Mailing) {
  const any = (test: string) => `EXISTS (SELECT FROM do_not_mail WHERE ${APPLIES} AND ${test})`;
  type Kinds = Record<Dedupe | 'erased', boolean>;
  const [kinds] = (await sql.query<Kinds>(
    `SELECT ${any(`scope = 'person'`)} AS person, ${any(`scope = 'address'`)} AS address,
       ${any('erased')} AS erased`,
    [accountId, useType],
  )) as [Kinds];
  return kinds;
}

/** The addresses of the entries that apply, but for erased ones. */
export const readEntries = (sql: Sql, { accountId, useType }: Mailing, limit: number) =>
  sql.query<PostalAddress>(
    `SELECT ${ADDRESS_FIELDS} FROM do_not_mail WHERE ${APPLIES} AND NOT erased LIMIT $3`,
    [accountId, useType, limit],
  );

/** Those of `keys` that are an entry's match key. */
export async function findMatchKeys(sql: Sql, { accountId, useType }: Mailing, keys: string[]) {
  const found = await sql.query<{ key: string }>(
    `SELECT replace(key::text, '-', '') AS key FROM ${keysIn('$3')} AS key,
       LATERAL (SELECT account_id, applies_to FROM do_not_mail WHERE match_key = key OFFSET 0) entry
     WHERE ${APPLIES}`,
    [accountId, useType, `{${keys.join()}}`],
  );
  return new Set(found.map(({ key }) => key));
}

/** The entries that apply and have one of these look-up keys, as `findByKeys` gives them. */
export async function* findEntries(sql: Sql, { accountId, useType }: Mailing, keys: string[]) {
  const list = {
    table: 'do_not_mail',
    keysTable: 'do_not_mail_keys',
    columns: `${APPLIES} AS applies, scope, ${ADDRESS_FIELDS}`,
    values: [accountId, useType],
  };
  type Entry = PostalAddress & { scope: Dedupe; applies: boolean };
  for await (const page of findByKeys<Entry>(sql, list, keys))
    yield page.filter(({ applies }) => applies);
}
