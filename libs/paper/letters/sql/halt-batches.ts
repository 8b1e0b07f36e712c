import type { Sql } from '#platform/database';
import { IS_LIVE } from './states.js';

/** Tells the holder of each unfinished batch, now or later, to send no more. A cancel outranks a stop. */
export async function haltBatches(
  sql: Sql,
  campaignId: string,
  halt: 'canceled' | 'failed',
  reason: string,
): Promise<void> {
  await sql.query(
    `UPDATE batches b SET halt = $2, halt_reason = $3
     WHERE campaign_id = $1 AND (halt IS NULL OR $2 = 'canceled')
       AND (SELECT ${IS_LIVE} FROM handovers h WHERE h.id = b.id)`,
    [campaignId, halt, reason],
  );
}

export async function resumeBatches(sql: Sql, ids: string[]): Promise<void> {
  await sql.query(
    'UPDATE batches SET halt = NULL, halt_reason = NULL WHERE id = ANY ($1) AND halt IS NOT NULL',
    [ids],
  );
}

/** Stores why the batch has to wait, for the campaign to show. Null clears it. */
export async function setBatchDelay(sql: Sql, id: string, reason: string | null): Promise<void> {
  const text = 'UPDATE batches SET delay = $2 WHERE id = $1 AND delay IS DISTINCT FROM $2';
  await sql.query(text, [id, reason]);
}
