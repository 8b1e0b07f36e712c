import { runInTurn } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import type { Keys } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { Likeness } from '../matching/likeness.js';
import { ADDRESS_FIELDS } from '../sql/address-columns.js';

type Row = PostalAddress & Pick<Keys, 'addressKey'>;
type Entry = Row & { id: string; reason: string | null; returnedAt: Date; keys: string[] };

// The OFFSETs make one index probe for each value, as in find-do-not-mail.ts.
const FIND_ENTRIES = `
  SELECT id, replace(address_key::text, '-', '') AS "addressKey", reason, returned_at AS "returnedAt",
    keys, ${ADDRESS_FIELDS}
  FROM (
    SELECT entry_id, array_remove(array_agg(replace(key::text, '-', '')), NULL) AS keys FROM (
      SELECT entry_id, key FROM unnest((SELECT $2::uuid[])) AS wanted,
        LATERAL (SELECT * FROM returned_address_keys WHERE key = wanted OFFSET 0) near
      UNION ALL
      SELECT id, NULL FROM unnest((SELECT $3::uuid[])) AS wanted,
        LATERAL (SELECT id FROM returned_addresses
          WHERE account_id = $1 AND address_key = wanted OFFSET 0) same
    ) found GROUP BY entry_id
  ) found, LATERAL (SELECT * FROM returned_addresses WHERE id = entry_id OFFSET 0) entry`;

const plain = (key: string) => key.replaceAll('-', '');

/** Those of the rows that mail has come back from, matched as a do-not-mail entry for an address is. */
export async function findReturned<Given extends Row>(sql: Sql, accountId: string, rows: Given[]) {
  const any = 'SELECT FROM returned_addresses WHERE account_id = $1 LIMIT 1';
  if (rows.length === 0 || (await sql.query(any, [accountId])).length === 0) return [];

  const lookupOf = (row: Given) => {
    const likeness = new Likeness(row);
    return { row, likeness, keys: likeness.lookupKeys(accountId, 'address') };
  };
  const wanted: ReturnType<typeof lookupOf>[] = [];
  for (const row of rows) wanted.push(await runInTurn(accountId, () => lookupOf(row)));
  const entries = await sql.query<Entry>(FIND_ENTRIES, [
    accountId,
    `{${[...new Set(wanted.flatMap(({ keys }) => keys))].join()}}`,
    `{${[...new Set(rows.map(({ addressKey }) => addressKey))].join()}}`,
  ]);

  const exact = new Map(entries.map((entry) => [entry.addressKey, entry]));
  const near = new Map<string, { entry: Entry; likeness: Likeness }[]>();
  for (const entry of entries) {
    const likeness = await runInTurn(accountId, () => new Likeness(entry));
    for (const key of entry.keys) {
      const others = near.get(key);
      if (others) others.push({ entry, likeness });
      else near.set(key, [{ entry, likeness }]);
    }
  }

  const found: { row: Given; entry: Entry }[] = [];
  for (const { row, likeness, keys } of entries.length > 0 ? wanted : []) {
    let entry = exact.get(plain(row.addressKey));
    // Every flat of a building is compared with every other, so each comparison waits its turn.
    for (const other of entry ? [] : keys.flatMap((key) => near.get(key) ?? [])) {
      if (!(await runInTurn(accountId, () => likeness.isStoppedBy(other.likeness, 'address'))))
        continue;
      entry = other.entry;
      break;
    }
    if (entry) found.push({ row, entry });
  }
  return found;
}
