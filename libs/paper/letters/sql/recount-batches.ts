import type { Sql } from '#platform/database';

/** Call after changing letters, with the campaign locked. */
export async function recountBatches(sql: Sql, ids: string[]): Promise<void> {
  await sql.query(
    `UPDATE batches SET (size, sent, failed, canceled, first_error) = (
       SELECT count(*), count(*) FILTER (WHERE status = 'sent'),
         count(*) FILTER (WHERE status = 'failed'), count(*) FILTER (WHERE status = 'canceled'),
         (array_agg(error ORDER BY id) FILTER (WHERE status = 'failed'))[1]
       FROM letters WHERE batch_id = batches.id)
     WHERE id = ANY ($1)`,
    [ids],
  );
}
