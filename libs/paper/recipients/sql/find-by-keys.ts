import { NIL } from 'uuid';
import type { Sql } from '#platform/database';

const ENTRIES_PER_PAGE = 5000;

// A subquery with an OFFSET is one index probe for each key. Given a plain join and a table newer
// than its statistics, Postgres would scan the entries instead.
// The keys are in a subquery to hide their number, or it would spend longer compiling than looking.
export const keysIn = (parameter: string) => `unnest((SELECT ${parameter}::uuid[]))`;

interface KeyedList {
  table: string;
  keysTable: string;
  /** They may use `values`, as `$1` and on. */
  columns: string;
  values?: unknown[];
}

/**
 * The entries that have one of these look-up keys, once for each, a page at a time: any number of
 * entries can share a key, as the flats of one building do.
 */
export async function* findByKeys<Entry>(
  sql: Sql,
  { table, keysTable, columns, values = [] }: KeyedList,
  keys: string[],
) {
  const text = `
    SELECT id, replace(wanted::text, '-', '') AS key, place, ${columns} FROM (
      SELECT * FROM ${keysIn(`$${values.length + 1}`)} WITH ORDINALITY AS given (wanted, place), LATERAL (
        SELECT entry_id FROM ${keysTable}
        WHERE key = wanted AND entry_id > CASE place WHEN 1 THEN $${values.length + 2}::uuid ELSE '${NIL}' END
        ORDER BY key, entry_id LIMIT (SELECT ${ENTRIES_PER_PAGE})) found
      ORDER BY place, entry_id LIMIT (SELECT ${ENTRIES_PER_PAGE})
    ) page, LATERAL (SELECT * FROM ${table} WHERE id = entry_id OFFSET 0) entry
    ORDER BY place, entry_id`;
  for (let after: string = NIL; keys.length > 0;) {
    const page = await sql.query<Entry & { id: string; key: string; place: number }>(text, [
      ...values,
      `{${keys.join()}}`,
      after,
    ]);
    yield page;
    const last = page[ENTRIES_PER_PAGE - 1];
    if (!last) return;
    [keys, after] = [keys.slice(last.place - 1), last.id];
  }
}
