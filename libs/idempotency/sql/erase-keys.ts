import { ERASURE_SCAN_TIMEOUT_MS, type Database, type Sql } from '#platform/database';

/** Many, as without an index each statement goes through all of the keys again. */
const KEYS_PER_SCAN = 10_000;
const KEYS_PER_GROUP = 1000;

interface HeldKey {
  key: string;
  route: string;
  isExpired: boolean;
}

/** The account's keys that hold a text, in any case, a group at a time. */
export async function* findKeysHolding(db: Database, accountId: string, lowerCaseText: string) {
  for (let after: Partial<HeldKey> | undefined = { key: '', route: '' }; after;) {
    const keys: HeldKey[] = await db.query(
      `SELECT key, route, (expires_at <= now()) IS TRUE AS "isExpired" FROM idempotency_keys
       WHERE account_id = $1 AND strpos(lower(key), $2) > 0 AND (key, route) > ($3, $4)
       ORDER BY key, route LIMIT ${KEYS_PER_SCAN}`,
      [accountId, lowerCaseText, after.key, after.route],
      ERASURE_SCAN_TIMEOUT_MS,
    );
    for (let at = 0; at < keys.length; at += KEYS_PER_GROUP)
      yield keys.slice(at, at + KEYS_PER_GROUP);
    after = keys[KEYS_PER_SCAN - 1];
  }
}

/** Deletes those of these keys that have expired. Without one of the others, a retry would send again. */
export async function eraseExpiredKeys(sql: Sql, accountId: string, keys: string[]): Promise<void> {
  await sql.query(
    'DELETE FROM idempotency_keys WHERE key = ANY ($2) AND account_id = $1 AND expires_at <= now()',
    [accountId, keys],
  );
}
