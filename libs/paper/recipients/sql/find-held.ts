import type { Sql } from '#platform/database';
import type { Dedupe, Keys } from '../address/keys.js';

const LOWEST_KEY = '0'.repeat(32);

/**
 * For each row, the id of a recipient on the list with the same key, or null. It seeks in key order
 * because, given a plain equality and a list newer than its statistics, Postgres scans the list per row.
 */
export async function findHeld(sql: Sql, listId: string, rows: Keys[], by: Dedupe) {
  const found = await sql.query<{ id: string | null }>(
    `SELECT held.id FROM unnest($2::uuid[], $3::uuid[]) WITH ORDINALITY AS wanted (address, person, position)
     LEFT JOIN LATERAL (
       SELECT id, address_key, person_key FROM recipients
       WHERE list_id = $1 AND (address_key, person_key) >= (address, person)
       ORDER BY address_key, person_key LIMIT 1
     ) held ON address_key = address AND ($4 OR person_key = person)
     ORDER BY position`,
    [
      listId,
      rows.map(({ addressKey }) => addressKey),
      rows.map(({ personKey }) => (by === 'person' ? personKey : LOWEST_KEY)),
      by === 'address',
    ],
  );
  return found.map(({ id }) => id);
}
