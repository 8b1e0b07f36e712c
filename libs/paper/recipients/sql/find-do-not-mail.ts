import { NIL } from 'uuid';
import type { Sql } from '#platform/database';
import type { Dedupe } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { ADDRESS_FIELDS } from './address-columns.js';

/** Whose letters these are, and what for. A letter design is one. */
export interface Mailing {
  accountId: string;
  useType: 'marketing' | 'operational';
}

const ENTRIES_PER_PAGE = 5000;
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

// In both queries, a subquery with an OFFSET is one index probe for each key. Given a
// plain join and a table newer than its statistics, Postgres would scan the entries instead.
// The keys are in a subquery to hide their number, or it would spend longer compiling than looking.
const KEYS = 'unnest((SELECT $3::uuid[]))';

/** Those of `keys` that are an entry's match key. */
export async function findMatchKeys(sql: Sql, { accountId, useType }: Mailing, keys: string[]) {
  const found = await sql.query<{ key: string }>(
    `SELECT replace(key::text, '-', '') AS key FROM ${KEYS} AS key,
       LATERAL (SELECT account_id, applies_to FROM do_not_mail WHERE match_key = key OFFSET 0) entry
     WHERE ${APPLIES}`,
    [accountId, useType, `{${keys.join()}}`],
  );
  return new Set(found.map(({ key }) => key));
}

type KeyedEntry = PostalAddress & { id: string; key: string; scope: Dedupe };

/**
 * The entries that have one of these look-up keys, once for each, a page at a time: any number of
 * entries can share a key, as the flats of one building do.
 */
export async function* findEntries(sql: Sql, { accountId, useType }: Mailing, keys: string[]) {
  for (let after: string = NIL; keys.length > 0;) {
    const page = await sql.query<KeyedEntry & { place: number; applies: boolean }>(
      `SELECT id, replace(wanted::text, '-', '') AS key, place, ${APPLIES} AS applies, scope,
         ${ADDRESS_FIELDS}
       FROM (
         SELECT * FROM ${KEYS} WITH ORDINALITY AS given (wanted, place), LATERAL (
           SELECT entry_id FROM do_not_mail_keys
           WHERE key = wanted AND entry_id > CASE place WHEN 1 THEN $4::uuid ELSE '${NIL}' END
           ORDER BY key, entry_id LIMIT (SELECT ${ENTRIES_PER_PAGE})) found
         ORDER BY place, entry_id LIMIT (SELECT ${ENTRIES_PER_PAGE})
       ) page, LATERAL (SELECT * FROM do_not_mail WHERE id = entry_id OFFSET 0) entry
       ORDER BY place, entry_id`,
      [accountId, useType, `{${keys.join()}}`, after],
    );
    yield page.filter(({ applies }) => applies) as KeyedEntry[];
    const last = page[ENTRIES_PER_PAGE - 1];
    if (!last) return;
    [keys, after] = [keys.slice(last.place - 1), last.id];
  }
}
