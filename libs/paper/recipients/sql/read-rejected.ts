import type { Sql } from '#platform/database';
import { KB } from '#platform/units';

/** A row can be 100 kB, and a download that nobody reads holds its page for as long as it lasts. */
const FULL_PAGE_BYTES = 256 * KB;

const rowAfter = (number: string) => `
  SELECT number, message, cells, octet_length(cells::text) AS bytes FROM rejected_rows
  WHERE import_id = $1 AND number > ${number} ORDER BY number LIMIT 1`;

// It steps from row to row, as a running sum would unpack every row up to the limit.
const PAGE = `
  WITH RECURSIVE page AS (
    SELECT *, 1 AS place FROM (${rowAfter('$2')}) first
    UNION ALL
    SELECT next.number, next.message, next.cells, page.bytes + next.bytes, place + 1
    FROM page, LATERAL (${rowAfter('page.number')}) next
    WHERE place < $3 AND page.bytes < ${FULL_PAGE_BYTES}
  ) SELECT number, message, cells FROM page ORDER BY number`;

/** Large rows end a page before its `limit`, so only an empty page means that there are no more. */
export const readRejected = (sql: Sql, importId: string, afterRow: number, limit = 500) =>
  sql.query<{ number: number; message: string; cells: string[] }>(PAGE, [
    importId,
    afterRow,
    limit,
  ]);
