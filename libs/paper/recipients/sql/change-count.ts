import type { Transaction } from '#platform/database';
import { assertListLength } from '../list-length.js';

/** Refuses to grow a list past its limit, which undoes the transaction. */
export async function changeCount(tx: Transaction, listId: string, change: number): Promise<void> {
  const [list] = await tx.query<{ recipientCount: number }>(
    `UPDATE lists SET recipient_count = recipient_count + $2, updated_at = now() WHERE id = $1
     RETURNING recipient_count AS "recipientCount"`,
    [listId, change],
  );
  if (list && change > 0) assertListLength(list);
}
