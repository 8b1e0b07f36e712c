import type { Sql } from '#platform/database';
import { isTestAccountSql } from '#platform/ids';
import type { WithTestChannel } from '../test-channels.js';

export interface NewHandover {
  id: string;
  accountId: string;
  /** Lanes take turns. Rows that must not wait behind each other go in different lanes. */
  lane: string;
  dueAt?: Date | null;
}

/** A channel that keeps test accounts' rows apart, or the name of one that takes everyone's. */
type Destination = WithTestChannel | string;

const channelOfRow = (to: Destination) =>
  typeof to === 'string'
    ? `'${to}'`
    : `CASE WHEN ${isTestAccountSql('account_id')} THEN '${to.forTests.name}' ELSE '${to.name}' END`;

/**
 * The outbox insert as a CTE, for a statement that stores the message too. `source` selects
 * id, account_id, lane, due_at (null for now) and expires_at.
 */
export const insertHandoversFrom = (channel: Destination, source: string) => `
  INSERT INTO handovers (id, channel, account_id, lane, due_at, expires_at)
  SELECT id, ${channelOfRow(channel)}, account_id, lane, coalesce(due_at, now()), expires_at
  FROM (${source}) AS source (id, account_id, lane, due_at, expires_at)`;

/** Call in the transaction that stores the messages, and `Jobs.enqueue` after its commit. */
export async function insertHandovers(sql: Sql, channel: Destination, rows: NewHandover[]) {
  const source = `
    SELECT *, NULL::timestamptz FROM jsonb_to_recordset($1)
      AS given (id uuid, "accountId" uuid, lane uuid, "dueAt" timestamptz)`;
  await sql.query(insertHandoversFrom(channel, source), [JSON.stringify(rows)]);
}
