import { moveFinishedToTest } from '#handover';
import { moveKeysToTest } from '#idempotency';
import type { Database, Sql } from '#platform/database';
import { EMAIL_CHANNEL } from '../progress.js';

const EMAILS_PER_COMMIT = 2000;

/**
 * Version 0.1.0 stored captured email as live. For a database that has never met a relay, this makes
 * test mail of what has finished. What still waits may be meant for real people, and stays live.
 */
export async function markCapturedAsTest(db: Database): Promise<void> {
  while ((await db.transaction(markSome)) === EMAILS_PER_COMMIT);
}

async function markSome(tx: Sql): Promise<number> {
  const ids = await moveFinishedToTest(tx, EMAIL_CHANNEL, EMAILS_PER_COMMIT);
  await tx.query('UPDATE emails SET account_id = test_account_of(account_id) WHERE id = ANY ($1)', [ids]);
  await moveKeysToTest(tx, ids);
  return ids.length;
}
