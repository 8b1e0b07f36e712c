import type { Sql } from '#platform/database';
import { SUSPECT } from './waiting.js';

/** One account's suspects that have lapsed equally often. */
export interface SuspectGroup {
  accountId: string;
  lapses: number;
}

/** The least suspect rows of the next account, going round to the first after the last. */
export async function findNextSuspects(sql: Sql, channel: string, afterAccount: string) {
  const first = (condition: string) => `
    SELECT account_id AS "accountId", lapses FROM handovers WHERE channel = $1 AND ${SUSPECT} ${condition}
    ORDER BY account_id, lapses LIMIT 1`;
  const [group] = await sql.query<SuspectGroup>(
    `(${first('AND account_id > $2')}) UNION ALL (${first('')}) LIMIT 1`,
    [channel, afterAccount],
  );
  return group;
}

/** It needs no token: a worker that is alive to say so has shown the row to be harmless. */
export const clearLapses = (sql: Sql, id: string) =>
  sql.query('UPDATE handovers SET lapses = 0 WHERE id = $1', [id]);
