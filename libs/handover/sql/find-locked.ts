import type { Sql } from '#platform/database';

/** Those of these rows that another transaction has locked. It waits for none. */
export async function findLocked(sql: Sql, ids: string[]): Promise<Set<string>> {
  const locked = await sql.query<{ id: string }>(
    `SELECT id FROM handovers WHERE id = ANY ($1) AND id <> ALL (ARRAY(
       SELECT id FROM handovers WHERE id = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED))`,
    [ids],
  );
  return new Set(locked.map(({ id }) => id));
}
