import type { NewKey, Receipt } from '../key.js';

export interface KeyEntry {
  newKey: NewKey;
  receipt: Receipt;
}

export const keysAsJson = (entries: KeyEntry[]) =>
  JSON.stringify(
    entries.map(({ newKey, receipt }) => ({
      requestId: newKey.requestId,
      accountId: newKey.accountId,
      route: newKey.route,
      key: newKey.key,
      fingerprint: newKey.fingerprint,
      lifeSeconds: newKey.lifeSeconds,
      resourceIds: receipt.resourceIds,
      response: receipt.response,
    })),
  );

// A key held by an open transaction must not stall the other requests of a group for long.
const KEY_LOCK_TIMEOUT_MS = 250;

/**
 * The statement that decides who wins a key: `$1` is `keysAsJson`, and the result lists the
 * winners. `alongside` are further CTEs, which store rows for the request ids in `accepted`.
 *
 * `commit_durably` turns `synchronous_commit` on for this transaction, and sets its lock timeout.
 *
 * Keys are inserted in order so that two groups cannot deadlock. Losers must be read in a later
 * statement: this one's snapshot cannot see a winner that committed while it waited.
 */
export const insertKeys = (alongside: string[] = []) => `
  WITH entry AS (
    SELECT * FROM jsonb_to_recordset($1) AS entry (
      "requestId" uuid, "accountId" uuid, route text, key text, fingerprint text,
      "lifeSeconds" integer, "resourceIds" uuid[], response text)
    WHERE (SELECT commit_durably(${KEY_LOCK_TIMEOUT_MS}))
  ), won AS (
    INSERT INTO idempotency_keys
      (account_id, route, key, fingerprint, request_id, resource_ids, response, expires_at)
    SELECT "accountId", route, key, fingerprint, "requestId", "resourceIds", response,
      now() + make_interval(secs => "lifeSeconds")
    FROM entry WHERE key IS NOT NULL
    ORDER BY key COLLATE "C", "accountId", route
    ON CONFLICT DO NOTHING
    RETURNING request_id
  ), accepted AS (
    SELECT request_id FROM won UNION ALL SELECT "requestId" FROM entry WHERE key IS NULL
  )${alongside.map((cte) => `, ${cte}`).join('')}
  SELECT request_id AS "requestId" FROM accepted`;
