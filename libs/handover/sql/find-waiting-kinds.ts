import type { Sql } from '#platform/database';
import { LATER, READY, secondOf, SUSPECT } from './waiting.js';

export interface WaitingKinds {
  ready: boolean;
  /** A row that was for later is due, or will be within this second. */
  due: boolean;
  suspect: boolean;
}

// With EXISTS, the planner may scan the table in the hope of an early match. An order needs the index.
const any = (condition: string, order: string) =>
  `(SELECT true FROM handovers WHERE channel = $1 AND ${condition} ORDER BY ${order} LIMIT 1) IS TRUE`;

const FIND = `SELECT
  ${any(READY, 'account_id')} AS ready,
  ${any(`${LATER} AND ${secondOf('due_at')} <= ${secondOf('now()')}`, secondOf('due_at'))} AS due,
  ${any(SUSPECT, 'account_id')} AS suspect`;

/** All that an idle worker asks: the statements that take the work cost more to plan, even with none. */
export const findWaitingKinds = async (sql: Sql, channel: string) =>
  (await sql.query<WaitingKinds>(FIND, [channel]))[0] as WaitingKinds;
