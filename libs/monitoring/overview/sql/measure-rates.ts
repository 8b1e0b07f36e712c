import type { Sql } from '#platform/database';

/** What became of one account's recipients, or of one relay's. */
export interface Rates {
  by: 'account' | 'relay';
  name: string;
  /** An account's id, as names can repeat, or a relay's name. */
  id: string;
  /** Recipients that a relay took or bounced. Each rate is a share of these, from 0 to 1. */
  tried: number;
  deliveryRate: number;
  bounceRate: number;
  complaintRate: number;
}

// A process that is killed loses its last counts, which could put a share outside its range.
const shareOf = (column: string) => `greatest(0, least(sum(${column}) / sum(tried), 1))::float8`;

// Accounts are ranked by harm. Providers tolerate 50 bounces for each complaint, and the 20 in the
// divisor keeps one bounce of one recipient from ranking above every campaign.
const MEASURE = `
  WITH rates AS (
    SELECT account_id, relay, sum(tried)::bigint AS tried,
      ${shareOf('delivered')} AS "deliveryRate",
      ${shareOf('bounced')} AS "bounceRate",
      ${shareOf('complained')} AS "complaintRate",
      (sum(bounced) + 50 * sum(complained)) / (sum(tried) + 20) AS harm
    FROM recipient_counts
    WHERE hour > now() - $1 * interval '24 hours' AND ($2::uuid IS NULL OR account_id = $2)
    GROUP BY GROUPING SETS (account_id, relay) HAVING sum(tried) > 0
  )
  SELECT CASE WHEN relay IS NULL THEN 'account' ELSE 'relay' END AS by,
    coalesce(relay, name) AS name, coalesce(relay, account_id::text) AS id, tried,
    "deliveryRate", "bounceRate", "complaintRate"
  FROM (
    (SELECT * FROM rates WHERE relay IS NOT NULL)
    UNION ALL
    (SELECT * FROM rates WHERE relay IS NULL ORDER BY harm DESC, tried DESC LIMIT $3)
  ) shown LEFT JOIN accounts ON accounts.id = account_id
  ORDER BY relay, harm DESC, tried DESC`;

export interface RatesQuery {
  days: number;
  /** Counts only this account's mail, in the relays' rows too. */
  accountId?: string;
  maxAccounts: number;
}

/** Every relay, then the accounts that do most harm to a reputation for what they send. */
export const measureRates = (sql: Sql, { days, accountId, maxAccounts }: RatesQuery) =>
  sql.query<Rates>(MEASURE, [days, accountId ?? null, maxAccounts]);
