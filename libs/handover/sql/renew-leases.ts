import type { Sql } from '#platform/database';

/** Skips locked rows so that it never deadlocks with a mark or a record; the next renewal gets them. */
export const renewLeases = (sql: Sql, held: { id: string; token: string }[], seconds: number) =>
  sql.query<{ id: string; token: string }>(
    `UPDATE handovers SET lease_until = now() + make_interval(secs => $3)
     WHERE id = ANY (ARRAY(
       SELECT id FROM handovers WHERE id = ANY ($1) AND lease_token = ANY ($2) FOR UPDATE SKIP LOCKED))
     RETURNING id, lease_token AS token`,
    [held.map(({ id }) => id), [...new Set(held.map(({ token }) => token))], seconds],
  );
