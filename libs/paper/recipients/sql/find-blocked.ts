import type { Sql } from '#platform/database';
import type { Keys } from '../address/keys.js';

export async function findBlocked(sql: Sql, accountId: string, rows: Keys[]): Promise<boolean[]> {
  const found = await sql.query<{ blocked: boolean }>(
    `SELECT (SELECT true FROM do_not_mail
             WHERE account_id = $1 AND match_key IN (address, person) LIMIT 1) IS NOT NULL AS blocked
     FROM unnest($2::uuid[], $3::uuid[]) WITH ORDINALITY AS wanted (address, person, position)
     ORDER BY position`,
    [accountId, rows.map(({ addressKey }) => addressKey), rows.map(({ personKey }) => personKey)],
  );
  return found.map(({ blocked }) => blocked);
}
