import type { Sql } from '#platform/database';

export interface Subscriber {
  id: string;
  events: string[];
}

/** A condition for another query's select list, so that asking costs no round trip of its own. */
export const hasWebhook = (accountId: string) =>
  `EXISTS (SELECT FROM webhooks WHERE webhooks.account_id = ${accountId} AND webhooks.status = 'enabled')`;

export async function findSubscribers(sql: Sql, accountIds: string[]) {
  const rows = await sql.query<{ accountId: string; webhooks: Subscriber[] }>(
    `SELECT account_id AS "accountId", json_agg(json_build_object('id', id, 'events', events)) AS webhooks
     FROM webhooks WHERE account_id = ANY ($1) AND status = 'enabled' GROUP BY account_id`,
    [[...new Set(accountIds)]],
  );
  return new Map(rows.map(({ accountId, webhooks }) => [accountId, webhooks]));
}
