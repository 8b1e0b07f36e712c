import type { Sql } from '#platform/database';
import { isTestAccount, isTestAccountSql, liveAccountOf, withLiveAccount } from '#platform/ids';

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

const forEmailOnly = ({ id, events }: Subscriber): Subscriber => ({
  id,
  events: events.filter((type) => type.startsWith('email.')),
});

/**
 * By account id. Live and test accounts each have their own webhooks. But while email is captured, a
 * live key's email belongs to the test account, so the live webhooks hear of that account's email too.
 */
export async function findSubscribers(sql: Sql, accountIds: string[], isCapturing: boolean) {
  const rows = await sql.query<{ accountId: string; webhooks: Subscriber[] }>(
    `SELECT account_id AS "accountId", json_agg(json_build_object('id', id, 'events', events)) AS webhooks
     FROM webhooks WHERE account_id = ANY ($1) AND status = 'enabled' GROUP BY account_id`,
    [[...new Set(isCapturing ? accountIds.flatMap(withLiveAccount) : accountIds)]],
  );
  const subscribers = new Map(rows.map(({ accountId, webhooks }) => [accountId, webhooks]));
  if (!isCapturing) return subscribers;
  for (const id of new Set(accountIds.filter(isTestAccount))) {
    const live = subscribers.get(liveAccountOf(id)) ?? [];
    subscribers.set(id, [...(subscribers.get(id) ?? []), ...live.map(forEmailOnly)]);
  }
  return subscribers;
}
