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

const SUBSCRIBERS = `jsonb_agg(jsonb_build_object('id', id, 'events', events) ORDER BY id)`;

/** True if `json`, which maps live accounts' ids to what `findSubscribers` gave, is still right. */
export const areSubscribersUnchanged = (json: string) => `NOT EXISTS (
  SELECT FROM jsonb_each(${json}) AS known WHERE known.value <> (
    SELECT coalesce(${SUBSCRIBERS}, '[]') FROM webhooks
    WHERE account_id = known.key::uuid AND status = 'enabled'))`;

/** A receiver that mirrors the suppression list must not be given the test one. */
const forMailOnly = ({ id, events }: Subscriber): Subscriber => ({
  id,
  events: events.filter((type) => !type.startsWith('suppression.')),
});

/**
 * By account id. Test mail is reported to the live webhooks until the account has a test webhook, and
 * always while email is captured, since a live key's email then belongs to the test account.
 */
export async function findSubscribers(sql: Sql, accountIds: string[], isCapturing: boolean) {
  if (accountIds.length === 0) return new Map<string, Subscriber[]>();
  const rows = await sql.query<{ accountId: string; webhooks: Subscriber[] }>(
    `SELECT account_id AS "accountId", ${SUBSCRIBERS} AS webhooks
     FROM webhooks WHERE account_id = ANY ($1) AND status = 'enabled' GROUP BY account_id`,
    [[...new Set(accountIds.flatMap(withLiveAccount))]],
  );
  const subscribers = new Map(rows.map(({ accountId, webhooks }) => [accountId, webhooks]));
  for (const id of new Set(accountIds.filter(isTestAccount))) {
    const own = subscribers.get(id) ?? [];
    if (own.length > 0 && !isCapturing) continue;
    subscribers.set(id, [...own, ...(subscribers.get(liveAccountOf(id)) ?? []).map(forMailOnly)]);
  }
  return subscribers;
}
