import { NIL } from 'uuid';
import type { Sql } from '#platform/database';
import { READY } from './waiting.js';

// Long enough for a row's own job to reach it first.
const GRACE = '100 ms';

export const ACCOUNTS_PER_PAGE = 500;
export const LANES_PER_ACCOUNT = 32;

/** Where a page starts: among the accounts, and within some of them among their lanes. */
export interface Cursors {
  afterAccount?: string;
  afterLane: Record<string, string>;
}

export interface WaitingAccount {
  accountId: string;
  lanes: { lane: string; overdue: boolean }[];
}

const nextAccount = (previous: string) => `
  SELECT account_id AS id FROM handovers WHERE channel = $1 AND ${READY} AND account_id > ${previous}
  ORDER BY account_id LIMIT 1`;

const oldestOfNextLane = (previous: string) => `
  SELECT lane, due_at FROM handovers
  WHERE channel = $1 AND ${READY} AND account_id = account.id AND lane > ${previous}
  ORDER BY lane, due_at LIMIT 1`;

const FIND = `
  WITH RECURSIVE account AS (
    (${nextAccount('$2')})
    UNION ALL
    SELECT next.* FROM account, LATERAL (${nextAccount('account.id')}) next
  )
  SELECT id AS "accountId", (
    WITH RECURSIVE oldest AS (
      (${oldestOfNextLane(`coalesce(($3::jsonb ->> account.id::text)::uuid, '${NIL}')`)})
      UNION ALL
      SELECT next.* FROM oldest, LATERAL (${oldestOfNextLane('oldest.lane')}) next
    )
    SELECT coalesce(json_agg(page ORDER BY lane), '[]') FROM (
      SELECT lane, due_at < now() - interval '${GRACE}' AS overdue FROM oldest LIMIT ${LANES_PER_ACCOUNT}
    ) page
  ) AS lanes
  FROM account LIMIT ${ACCOUNTS_PER_PAGE}`;

/**
 * Hops from account to account and from lane to lane along the index of ready rows, so its cost grows
 * with neither a backlog, nor one account's lanes, nor what is due later.
 */
export const findWaitingLanes = (sql: Sql, channel: string, cursors: Cursors) =>
  sql.query<WaitingAccount>(FIND, [
    channel,
    cursors.afterAccount ?? NIL,
    JSON.stringify(cursors.afterLane),
  ]);
