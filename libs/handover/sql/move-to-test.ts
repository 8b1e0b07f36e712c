import type { Sql } from '#platform/database';
import type { WithTestChannel } from '../test-channels.js';

/** Gives finished rows of the channel to their accounts' test twins, and returns their ids. */
export async function moveFinishedToTest(sql: Sql, channel: WithTestChannel, limit: number) {
  const moved = await sql.query<{ id: string }>(
    `UPDATE handovers SET channel = $2, account_id = test_account_of(account_id)
     WHERE id = ANY (ARRAY(
       SELECT id FROM handovers WHERE channel = $1 AND state IN ('sent', 'failed', 'canceled') LIMIT $3))
     RETURNING id`,
    [channel.name, channel.forTests.name, limit],
  );
  return moved.map(({ id }) => id);
}
