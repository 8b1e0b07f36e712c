import type { Sql } from '#platform/database';

export interface NewHandover {
  id: string;
  accountId: string;
  /** Lanes take turns. Rows that must not wait behind each other go in different lanes. */
  lane: string;
  dueAt?: Date | null;
}

/**
 * The outbox insert as a CTE, for a statement that stores the message too. `source` selects
 * id, account_id, lane, due_at (null for now) and expires_at.
 */
export const insertHandoversFrom = (channel: string, source: string) => `
  INSERT INTO handovers (id, channel, account_id, lane, due_at, expires_at)
  SELECT id, '${channel}', account_id, lane, coalesce(due_at, now()), expires_at
  FROM (${source}) AS source (id, account_id, lane, due_at, expires_at)`;

/** Call in the transaction that stores the messages, and `Jobs.enqueue` after its commit. */
export async function insertHandovers(sql: Sql, channel: string, rows: NewHandover[]) {
  const source = `
    SELECT *, NULL::timestamptz FROM jsonb_to_recordset($1)
      AS given (id uuid, "accountId" uuid, lane uuid, "dueAt" timestamptz)`;
  await sql.query(insertHandoversFrom(channel, source), [JSON.stringify(rows)]);
}
