import type { Sql } from '#platform/database';
import type { Rejected } from '../import/outcome.js';

const storable = (text: string) => text.replaceAll('\0', '').toWellFormed();

export async function insertRejected(
  sql: Sql,
  importId: string,
  rejected: Rejected[],
): Promise<void> {
  const rows = rejected.map(({ row, fault, cells }) => ({
    number: row,
    message: storable(fault.message),
    cells: cells.map(storable),
  }));
  await sql.query(
    `INSERT INTO rejected_rows (import_id, number, message, cells)
     SELECT $1, * FROM json_to_recordset($2) AS (number integer, message text, cells jsonb)`,
    [importId, JSON.stringify(rows)],
  );
}
