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
  const rows = await db.query<{ requestId: string }>(
    `SELECT DISTINCT request_id AS "requestId" FROM emails JOIN handovers USING (id)
     WHERE channel = $1 AND state NOT IN ('sent', 'failed', 'canceled')`,
    [EMAIL_CHANNEL.name],
  );
  const unfinished = new Set(rows.map(({ requestId }) => requestId));
  while ((await db.transaction((tx) => markSome(tx, unfinished))) === EMAILS_PER_COMMIT);
}

async function markSome(tx: Sql, unfinishedRequests: Set<string>): Promise<number> {
  const moved = await tx.query<{ id: string; requestId: string }>(
    `UPDATE emails SET account_id = test_account_of(account_id) WHERE id = ANY ($1)
     RETURNING id, request_id AS "requestId"`,
    [await moveFinishedToTest(tx, EMAIL_CHANNEL, EMAILS_PER_COMMIT)],
  );
  // A batch's key stays live while any of its emails does, or a retry would send that one twice.
  const ids = moved.flatMap(({ id, requestId }) => (unfinishedRequests.has(requestId) ? [] : id));
  await moveKeysToTest(tx, ids);
  return moved.length;
}
