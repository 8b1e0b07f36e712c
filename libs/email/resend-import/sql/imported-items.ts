import type { Sql } from '#platform/database';
import type { Kind } from '../report.js';

export interface ImportedItem {
  localId: string;
  /** Of the item at Resend, and of its copy here, when it was last brought. */
  sourceHash: string;
  localHash: string;
}

/** Until the transaction ends, so that two imports into one account never bring an item twice. */
export const lockImportsOf = (tx: Sql, accountId: string) =>
  tx.query(`SELECT pg_advisory_xact_lock(hashtextextended('import ' || $1, 0))`, [accountId]);

export async function findImported(sql: Sql, accountId: string, kind: Kind, sourceId: string) {
  const [item] = await sql.query<ImportedItem>(
    `SELECT local_id AS "localId", source_hash AS "sourceHash", local_hash AS "localHash"
     FROM imported_items WHERE account_id = $1 AND kind = $2 AND source_id = $3`,
    [accountId, kind, sourceId],
  );
  return item;
}

export const saveImported = (
  sql: Sql,
  accountId: string,
  kind: Kind,
  sourceId: string,
  { localId, sourceHash, localHash }: ImportedItem,
) =>
  sql.query(
    `INSERT INTO imported_items (account_id, kind, source_id, local_id, source_hash, local_hash)
     VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT (account_id, kind, source_id) DO UPDATE SET source_hash = $5, local_hash = $6`,
    [accountId, kind, sourceId, localId, sourceHash, localHash],
  );

/** Gives the ids that no import had recorded before. */
export async function saveImportedSuppressions(sql: Sql, accountId: string, sourceIds: string[]) {
  const rows = await sql.query<{ id: string }>(
    `INSERT INTO imported_items (account_id, kind, source_id)
     SELECT $1, 'suppressions', unnest($2::text[])
     ON CONFLICT DO NOTHING RETURNING source_id AS id`,
    [accountId, sourceIds],
  );
  return new Set(rows.map(({ id }) => id));
}

export async function countImportedExcept(
  sql: Sql,
  accountId: string,
  kind: Kind,
  sourceIds: string[],
): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*) FROM (
       SELECT source_id FROM imported_items WHERE account_id = $1 AND kind = $2
       EXCEPT SELECT unnest($3::text[])) AS gone`,
    [accountId, kind, sourceIds],
  );
  return row?.count ?? 0;
}
