import type { Sql } from '#platform/database';

/**
 * Holds off every claim, mark and record of these rows until the transaction ends. Read them in a
 * later statement, which sees what this one had to wait for. The fixed order prevents deadlocks.
 */
export async function lockHandovers(tx: Sql, ids: string[]): Promise<void> {
  await tx.query('SELECT FROM handovers WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE', [ids]);
}
