import { filterInTurns } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import { readAllLeftOutRows } from './read-rows.js';

/** A rejected row's message can quote a cell. */
const EMPTIED = `cells = NULL, message = NULL, words = ''`;

type IsTheirs = (text: string) => boolean;

/** The ids of the account's rows whose text, one cell to a line, `isTheirs` accepts, a page at a time. */
async function* findTheirs(sql: Sql, accountId: string, isTheirs: IsTheirs) {
  for await (const rows of readAllLeftOutRows(sql, { accountId })) {
    const theirs = await filterInTurns(
      accountId,
      rows,
      ({ cells }) => cells && isTheirs(cells.join('\n')),
    );
    if (theirs.length > 0) yield theirs.map(({ id }) => id);
  }
}

export async function countLeftOutRowsOf(sql: Sql, accountId: string, isTheirs: IsTheirs) {
  let count = 0;
  for await (const ids of findTheirs(sql, accountId, isTheirs)) count += ids.length;
  return count;
}

/** Empties those rows, and gives their number. */
export async function eraseLeftOutRows(sql: Sql, accountId: string, isTheirs: IsTheirs) {
  let count = 0;
  for await (const ids of findTheirs(sql, accountId, isTheirs)) {
    await sql.query(`UPDATE left_out_rows SET ${EMPTIED} WHERE id = ANY ($1)`, [ids]);
    count += ids.length;
  }
  return count;
}

export async function removeOldLeftOutRows(sql: Sql, days: number, limit: number): Promise<number> {
  const emptied = await sql.query(
    `UPDATE left_out_rows SET ${EMPTIED} WHERE id = ANY (ARRAY(
       SELECT id FROM left_out_rows
       WHERE cells IS NOT NULL AND created_at < now() - make_interval(days => $1)
       LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))
     RETURNING 1`,
    [days, limit],
  );
  return emptied.length;
}
