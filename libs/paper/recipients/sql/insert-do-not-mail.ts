import type { Sql } from '#platform/database';
import { newId } from '#platform/ids';
import type { DoNotMailEntry } from '../do-not-mail.entity.js';
import { ADDRESS_COLUMNS, ADDRESS_RECORD } from './address-columns.js';

export type NewEntry = Omit<DoNotMailEntry, 'id' | 'accountId' | 'createdAt'>;

/** Gives the number of entries that were new. */
export async function insertDoNotMail(
  sql: Sql,
  accountId: string,
  entries: NewEntry[],
): Promise<number> {
  const added = await sql.query(
    `INSERT INTO do_not_mail (account_id, id, scope, match_key, reason, ${ADDRESS_COLUMNS})
     SELECT $1, * FROM json_to_recordset($2)
       AS (id uuid, scope text, "matchKey" uuid, reason text, ${ADDRESS_RECORD})
     ON CONFLICT (account_id, match_key) DO NOTHING RETURNING 1`,
    [accountId, JSON.stringify(entries.map((entry) => ({ id: newId(), ...entry })))],
  );
  return added.length;
}
