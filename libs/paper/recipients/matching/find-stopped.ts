import type { Sql } from '#platform/database';
import { DEDUPE_MODES, entryKeysOf } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { findEntries, findMatchKeys, kindsOfEntry, type Mailing } from '../sql/find-do-not-mail.js';
import { readAddresses } from '../sql/read-list.js';
import { Likeness, plainerEntryKeys } from './likeness.js';

type Kinds = Awaited<ReturnType<typeof kindsOfEntry>>;

/** For each addressee, whether the account's do-not-mail list stops this mailing to them. */
export async function findStopped(sql: Sql, mailing: Mailing, rows: PostalAddress[]) {
  return stoppedAmong(sql, mailing, rows, await kindsOfEntry(sql, mailing));
}

/** The ids of a list's recipients whom the do-not-mail list stops. */
export async function findStoppedOnList(sql: Sql, mailing: Mailing, listId: string) {
  const kinds = await kindsOfEntry(sql, mailing);
  const ids: string[] = [];
  if (!kinds.person && !kinds.address) return ids;
  for await (const rows of readAddresses(sql, listId)) {
    const stopped = await stoppedAmong(sql, mailing, rows, kinds);
    ids.push(...rows.filter((_, index) => stopped[index]).map(({ id }) => id));
  }
  return ids;
}

async function stoppedAmong(sql: Sql, mailing: Mailing, rows: PostalAddress[], kinds: Kinds) {
  const scopes = DEDUPE_MODES.filter((scope) => kinds[scope]);
  if (scopes.length === 0) return rows.map(() => false);

  const exactKeys = rows.map((row) => {
    if (kinds.erased) return plainerEntryKeys(row);
    const keys = entryKeysOf(row);
    return scopes.map((scope) => keys[scope]);
  });
  const exact = await findMatchKeys(sql, mailing, exactKeys.flat());

  const wanted = rows.map((row) => {
    const likeness = new Likeness(row);
    const keys = scopes.flatMap((scope) => likeness.lookupKeys(mailing.accountId, scope));
    return { likeness, keys };
  });
  const entries = await findEntries(sql, mailing, [...new Set(wanted.flatMap(({ keys }) => keys))]);
  const byKey = new Map<string, ((row: Likeness) => boolean)[]>();
  for (const { key, scope, ...address } of entries) {
    const entry = new Likeness(address);
    const tests = byKey.get(key) ?? [];
    byKey.set(key, tests);
    tests.push((row) => row.isStoppedBy(entry, scope));
  }

  return wanted.map(
    ({ likeness, keys }, index) =>
      !!exactKeys[index]?.some((key) => exact.has(key)) ||
      keys.some((key) => byKey.get(key)?.some((stops) => stops(likeness))),
  );
}
