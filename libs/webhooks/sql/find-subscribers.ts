import type { Sql } from '#platform/database';
import { isTestAccountSql, liveAccountOf, withLiveAccount } from '#platform/ids';

export interface Subscriber {
  id: string;
  events: string[];
}

/**
 * A condition for another query's select list, so that asking costs no round trip of its own. For a
 * test account it is true, and `findSubscribers` decides.
 */
export const hasWebhook = (accountId: string) =>
  `(${isTestAccountSql(accountId)} OR EXISTS (SELECT FROM webhooks WHERE webhooks.account_id = ${accountId} AND webhooks.status = 'enabled'))`;

/** By account id. A test account with no webhook of its own is heard by its live account's. */
export async function findSubscribers(sql: Sql, accountIds: string[]) {
  const rows = await sql.query<{ accountId: string; webhooks: Subscriber[] }>(
    `SELECT account_id AS "accountId", json_agg(json_build_object('id', id, 'events', events)) AS webhooks
     FROM webhooks WHERE account_id = ANY ($1) AND status = 'enabled' GROUP BY account_id`,
    [[...new Set(accountIds.flatMap(withLiveAccount))]],
  );
  const own = new Map(rows.map(({ accountId, webhooks }) => [accountId, webhooks]));
  return new Map(accountIds.map((id) => [id, own.get(id) ?? own.get(liveAccountOf(id))]));
}
