import type { Sql } from '#platform/database';
import { newId } from '#platform/ids';
import type { Keys } from '../address/keys.js';
import type { Recipient } from '../address/postal-address.js';
import type { List } from '../list.entity.js';
import { ADDRESS_COLUMNS, ADDRESS_RECORD } from './address-columns.js';

/** Gives their ids, which keep the order of the rows. */
export async function insertRecipients(
  sql: Sql,
  list: List,
  rows: (Recipient & Keys & { row: number | null })[],
): Promise<string[]> {
  const ids = rows.map(newId);
  await sql.query(
    `INSERT INTO recipients (account_id, list_id, id, ${ADDRESS_COLUMNS}, fields, meanings, address_key, person_key, source_row)
     SELECT $1, $2, * FROM ROWS FROM (
       unnest($3::uuid[]),
       json_to_recordset($4) AS (${ADDRESS_RECORD}, fields jsonb, meanings jsonb, "addressKey" uuid, "personKey" uuid, "row" integer))`,
    [list.accountId, list.id, `{${ids.join()}}`, JSON.stringify(rows)],
  );
  return ids;
}
