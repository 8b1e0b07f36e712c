import { setImmediate as otherRequests } from 'node:timers/promises';
import type { Sql } from '#platform/database';
import { DEDUPE_MODES, entryKeysOf } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import type { List } from '../list.entity.js';
import {
  findEntries,
  findMatchKeys,
  kindsOfEntry,
  readEntries,
  type Mailing,
} from '../sql/find-do-not-mail.js';
import { readAddresses } from '../sql/read-list.js';
import { Likeness, plainerEntryKeys } from './likeness.js';

/** Above this many rows, reading every entry once is quicker than looking up every row. */
const LONG_LIST = 2000;
const MAX_ENTRIES_READ = 50_000;

type Kinds = Awaited<ReturnType<typeof kindsOfEntry>>;

/** For each addressee, whether the account's do-not-mail list stops this mailing to them. */
export async function findStopped(sql: Sql, mailing: Mailing, rows: PostalAddress[]) {
  return stoppedAmong(sql, mailing, rows, await kindsOfEntry(sql, mailing));
}

/** The ids of a list's recipients whom the do-not-mail list stops. */
export async function findStoppedOnList(
  sql: Sql,
  mailing: Mailing,
  list: Pick<List, 'id' | 'recipientCount'>,
) {
  const kinds = await kindsOfEntry(sql, mailing);
  const ids: string[] = [];
  if (!kinds.person && !kinds.address) return ids;
  const places = list.recipientCount > LONG_LIST ? await placesOfEntries(sql, mailing) : undefined;
  for await (const rows of readAddresses(sql, list.id)) {
    const stopped = await stoppedAmong(sql, mailing, rows, kinds, places);
    ids.push(...rows.filter((_, index) => stopped[index]).map(({ id }) => id));
  }
  return ids;
}

async function placesOfEntries(sql: Sql, mailing: Mailing) {
  const entries = await readEntries(sql, mailing, MAX_ENTRIES_READ + 1);
  if (entries.length > MAX_ENTRIES_READ) return undefined;
  const places = new Set<string>();
  for (const [index, entry] of entries.entries()) {
    if (index % 2000 === 0) await otherRequests();
    for (const place of new Likeness(entry).places) places.add(place);
  }
  return places;
}

/** Given the `places` of all entries, it looks up only the rows that are at one. */
async function stoppedAmong(
  sql: Sql,
  mailing: Mailing,
  rows: PostalAddress[],
  kinds: Kinds,
  places?: Set<string>,
) {
  const scopes = DEDUPE_MODES.filter((scope) => kinds[scope]);
  if (scopes.length === 0) return rows.map(() => false);

  const wanted = rows.map((row) => {
    const likeness = new Likeness(row);
    const isFar =
      places && likeness.places.length > 0 && !likeness.places.some((place) => places.has(place));
    const asked = isFar ? [] : scopes;
    return {
      likeness,
      keys: asked.flatMap((scope) => likeness.lookupKeys(mailing.accountId, scope)),
      matchKeys: kinds.erased
        ? plainerEntryKeys(row)
        : asked.map((scope) => entryKeysOf(row)[scope]),
    };
  });
  const exact = await findMatchKeys(
    sql,
    mailing,
    wanted.flatMap(({ matchKeys }) => matchKeys),
  );
  const entries = await findEntries(sql, mailing, [...new Set(wanted.flatMap(({ keys }) => keys))]);
  const byKey = new Map<string, ((row: Likeness) => boolean)[]>();
  for (const { key, scope, ...address } of entries) {
    const entry = new Likeness(address);
    const tests = byKey.get(key) ?? [];
    byKey.set(key, tests);
    tests.push((row) => row.isStoppedBy(entry, scope));
  }

  return wanted.map(
    ({ likeness, keys, matchKeys }) =>
      matchKeys.some((key) => exact.has(key)) ||
      keys.some((key) => byKey.get(key)?.some((stops) => stops(likeness))),
  );
}
