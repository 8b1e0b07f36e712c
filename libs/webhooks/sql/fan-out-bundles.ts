import type { Sql } from '#platform/database';
import type { Subscriber } from './find-subscribers.js';
import { insertDeliveriesFrom } from './insert-events.js';

export interface BundledEvent {
  id: string;
  accountId: string;
  webhookId: string;
  type: string;
  bundleId: string;
  position: number;
}

export async function findNextWaitingAccount(sql: Sql, after: string) {
  const [next] = await sql.query<{ id: string }>(
    `SELECT account_id AS id FROM webhook_bundles WHERE subscribers IS NOT NULL AND account_id > $1
     ORDER BY account_id LIMIT 1`,
    [after],
  );
  return next?.id;
}

/** The account's oldest waiting bundles, up to the one that reaches this many deliveries. */
export const lockWaitingBundles = (tx: Sql, accountId: string, deliveries: number) =>
  tx.query<{ id: string; payload: string; subscribers: Subscriber[] }>(
    `SELECT id, payload, subscribers FROM (
       SELECT *, sum(deliveries) OVER (ORDER BY id) - deliveries AS before FROM (
         SELECT * FROM webhook_bundles WHERE subscribers IS NOT NULL AND account_id = $1
         ORDER BY id LIMIT 50 FOR NO KEY UPDATE SKIP LOCKED) oldest
     ) counted WHERE before < $2 ORDER BY id`,
    [accountId, deliveries],
  );

/** Call under `lockWaitingBundles`, with every event of these bundles. */
export const insertBundledEvents = (tx: Sql, bundleIds: string[], events: BundledEvent[]) =>
  tx.query(
    `WITH given AS (
       SELECT * FROM json_to_recordset($2) AS given
         (id uuid, "accountId" uuid, "webhookId" uuid, type text, "bundleId" uuid, position integer)
     ), bundle AS (
       UPDATE webhook_bundles SET subscribers = NULL WHERE id = ANY ($1) RETURNING id, created_at
     ), stored AS (
       INSERT INTO webhook_events (id, webhook_id, type, bundle_id, position, created_at)
       SELECT given.id, "webhookId", type, bundle.id, position, created_at
       FROM given JOIN bundle ON bundle.id = "bundleId")
     ${insertDeliveriesFrom('given')}`,
    [bundleIds, JSON.stringify(events)],
  );
