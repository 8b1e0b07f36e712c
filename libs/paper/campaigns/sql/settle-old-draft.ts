import { deleteList, LIST_UPDATE_TIMES } from '#paper/recipients';
import type { Sql } from '#platform/database';

/** Takes one draft left alone for a day, and deletes its list unless a campaign was made from it. */
export async function settleOldDraft(sql: Sql): Promise<boolean> {
  const settled = await sql.query(
    `WITH old AS (
       SELECT id, EXISTS (SELECT FROM campaigns WHERE campaigns.list_id = list.id) AS used
       FROM draft_lists JOIN ${LIST_UPDATE_TIMES} list ON id = list_id
       WHERE updated_at < now() - interval '1 day'
       LIMIT 1 FOR UPDATE OF list SKIP LOCKED
     ), kept AS (
       DELETE FROM draft_lists WHERE list_id = (SELECT id FROM old WHERE used)
     ), abandoned AS (${deleteList('(SELECT id FROM old WHERE NOT used)')})
     SELECT id FROM old`,
  );
  return settled.length > 0;
}
