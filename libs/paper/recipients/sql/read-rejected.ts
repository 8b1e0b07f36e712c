import type { Sql } from '#platform/database';

export const readRejected = (sql: Sql, importId: string, afterRow: number, limit = 500) =>
  sql.query<{ number: number; message: string; cells: string[] }>(
    `SELECT number, message, cells FROM rejected_rows
     WHERE import_id = $1 AND number > $2 ORDER BY number LIMIT $3`,
    [importId, afterRow, limit],
  );
