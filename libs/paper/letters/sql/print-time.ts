import type { Sql } from '#platform/database';

/**
 * Stores the moment that "now" stands for in these letters, before they are rendered. Letters that
 * the carrier may already have keep theirs, and a holder that has lost its lease changes nothing.
 */
export async function storePrintTime(
  sql: Sql,
  lease: { id: string; token: string },
  letterIds: string[],
  mayHaveGone: boolean,
): Promise<Date | undefined> {
  const [row] = await sql.query<{ at: Date | null }>(
    `WITH held AS (
       SELECT id FROM handovers WHERE id = $1 AND lease_token = $2 FOR SHARE
     ), dated AS (
       UPDATE letters SET printed_at = coalesce(CASE WHEN $4 THEN printed_at END, now())
       WHERE id = ANY ($3) AND batch_id = (TABLE held) RETURNING printed_at
     )
     SELECT min(printed_at) AS at FROM dated`,
    [lease.id, lease.token, letterIds, mayHaveGone],
  );
  return row?.at ?? undefined;
}

/** None for a letter that has not gone. Version 0.1.0 stored no time, so its batch's stands in. */
export async function findPrintTime(sql: Sql, letterId: string): Promise<Date | undefined> {
  const [row] = await sql.query<{ at: Date }>(
    `SELECT coalesce(l.printed_at, h.updated_at) AS at
     FROM letters l JOIN handovers h ON h.id = l.batch_id
     WHERE l.id = $1 AND coalesce(l.status, h.state) IN ('handing_over', 'sent', 'unknown')`,
    [letterId],
  );
  return row?.at;
}
