import { runInTurn } from '#platform/concurrency';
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

/** The ids of a list's recipients whom the do-not-mail list stops, a group at a time. */
export async function* findStoppedOnList(
  sql: Sql,
  mailing: Mailing,
  list: Pick<List, 'id' | 'recipientCount'>,
) {
  const kinds = await kindsOfEntry(sql, mailing);
  if (!kinds.person && !kinds.address) return;
  const places = list.recipientCount > LONG_LIST ? await placesOfEntries(sql, mailing) : undefined;
  for await (const rows of readAddresses(sql, list.id)) {
    const stopped = await stoppedAmong(sql, mailing, rows, kinds, places);
    yield rows.filter((_, index) => stopped[index]).map(({ id }) => id);
  }
}

async function placesOfEntries(sql: Sql, mailing: Mailing) {
  const entries = await readEntries(sql, mailing, MAX_ENTRIES_READ + 1);
  if (entries.length > MAX_ENTRIES_READ) return undefined;
  const places = new Set<string>();
  for (const entry of entries) {
    const likeness = await runInTurn(mailing.accountId, () => new Likeness(entry));
    for (const place of likeness.places) places.add(place);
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

  const { accountId } = mailing;
  const lookupOf = (row: PostalAddress) => {
    const likeness = new Likeness(row);
    const isFar =
      places && likeness.places.length > 0 && !likeness.places.some((place) => places.has(place));
    const asked = isFar ? [] : scopes;
    return {
      likeness,
      isStopped: false,
      keys: asked.flatMap((scope) => likeness.lookupKeys(accountId, scope)),
      matchKeys: kinds.erased
        ? plainerEntryKeys(row)
        : asked.map((scope) => entryKeysOf(row)[scope]),
    };
  };
  const wanted: ReturnType<typeof lookupOf>[] = [];
  for (const row of rows) wanted.push(await runInTurn(accountId, () => lookupOf(row)));

  const exact = await findMatchKeys(
    sql,
    mailing,
    wanted.flatMap(({ matchKeys }) => matchKeys),
  );
  const byKey = new Map<string, Set<(typeof wanted)[number]>>();
  for (const row of wanted) {
    row.isStopped = row.matchKeys.some((key) => exact.has(key));
    for (const key of row.isStopped ? [] : row.keys) {
      byKey.set(key, (byKey.get(key) ?? new Set()).add(row));
    }
  }

  // Every flat of a building is compared with every other, so each comparison waits its turn.
  for await (const entries of findEntries(sql, mailing, [...byKey.keys()])) {
    for (const { key, scope, ...address } of entries) {
      let entry: Likeness | undefined;
      const undecided = byKey.get(key) ?? new Set();
      for (const row of undecided) {
        row.isStopped ||= await runInTurn(accountId, () =>
          row.likeness.isStoppedBy((entry ??= new Likeness(address)), scope),
        );
        if (row.isStopped) undecided.delete(row);
      }
    }
  }
  return wanted.map(({ isStopped }) => isStopped);
}
