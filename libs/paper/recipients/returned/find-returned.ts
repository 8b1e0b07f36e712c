import { mapInTurns, runInTurn } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import type { Keys } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { Likeness } from '../matching/likeness.js';
import { ADDRESS_FIELDS } from '../sql/address-columns.js';
import { findByKeys, keysIn } from '../sql/find-by-keys.js';

type Row = PostalAddress & Pick<Keys, 'addressKey'>;
type Entry = PostalAddress & { id: string; reason: string | null; returnedAt: Date };

const RETURNED = {
  table: 'returned_addresses',
  keysTable: 'returned_address_keys',
  columns: `reason, returned_at AS "returnedAt", ${ADDRESS_FIELDS}`,
};

const plain = (key: string) => key.replaceAll('-', '');

/** By address key, of which an account's entries each have their own. */
async function findExact(sql: Sql, accountId: string, rows: Row[]) {
  const entries = await sql.query<Entry & { key: string }>(
    `SELECT id, wanted AS key, ${RETURNED.columns} FROM ${keysIn('$2')} AS wanted,
       LATERAL (SELECT * FROM returned_addresses WHERE account_id = $1 AND address_key = wanted OFFSET 0) entry`,
    [accountId, `{${[...new Set(rows.map(({ addressKey }) => addressKey))].join()}}`],
  );
  return new Map<string, Entry>(entries.map((entry) => [plain(entry.key), entry]));
}

/** Those of the rows that mail has come back from, matched as a do-not-mail entry for an address is. */
export async function findReturned<Given extends Row>(sql: Sql, accountId: string, rows: Given[]) {
  const any = 'SELECT FROM returned_addresses WHERE account_id = $1 LIMIT 1';
  if (rows.length === 0 || (await sql.query(any, [accountId])).length === 0) return [];

  const exact = await findExact(sql, accountId, rows);
  const wanted = await mapInTurns(accountId, rows, (row) => {
    const likeness = new Likeness(row);
    const entry = exact.get(plain(row.addressKey));
    return { row, likeness, entry, keys: entry ? [] : likeness.lookupKeys(accountId, 'address') };
  });
  const byKey = new Map<string, Set<(typeof wanted)[number]>>();
  for (const one of wanted) {
    for (const key of one.keys) byKey.set(key, (byKey.get(key) ?? new Set()).add(one));
  }

  // Every flat of a building is compared with every other, so each comparison waits its turn.
  for await (const entries of findByKeys<Entry>(sql, RETURNED, [...byKey.keys()])) {
    for (const entry of entries) {
      let theirs: Likeness | undefined;
      const undecided = byKey.get(entry.key) ?? new Set();
      for (const one of undecided) {
        one.entry ??= await runInTurn(accountId, () =>
          one.likeness.isStoppedBy((theirs ??= new Likeness(entry)), 'address') ? entry : undefined,
        );
        if (one.entry) undecided.delete(one);
      }
    }
  }
  return wanted.flatMap(({ row, entry }) => (entry ? { row, entry } : []));
}
