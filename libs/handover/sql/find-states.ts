import type { Sql } from '#platform/database';
import { anyIdSql } from '#platform/ids';
import type { HandoverState } from '../channel.js';

export interface RowState {
  id: string;
  state: HandoverState;
  attempt: number;
  /** Milliseconds since 1970. */
  dueAt: number;
}

export const findStates = (sql: Sql, ids: string[]) =>
  sql.query<RowState>(
    `SELECT id, state, attempt, (extract(epoch FROM due_at) * 1000)::float8 AS "dueAt"
     FROM handovers WHERE id = ${anyIdSql('$1')}`,
    [ids],
  );
