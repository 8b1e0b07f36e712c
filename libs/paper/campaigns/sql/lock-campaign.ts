import type { Transaction } from '#platform/database';

/**
 * Whoever changes a campaign's batches or letters holds its row. Workers reach it with a hand-over
 * already locked, so everyone must take hand-overs first.
 */
export async function lockCampaigns(tx: Transaction, ids: string[]): Promise<void> {
  await tx.query('SELECT FROM campaigns WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE', [ids]);
}

/** Makes decisions about one campaign run one at a time. Workers do not take this lock. */
export async function lockDecisions(tx: Transaction, id: string): Promise<void> {
  await tx.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`campaign ${id}`]);
}
