import type { Sql } from '#platform/database';
import type { Account } from '../account.entity.js';
import type { Permission } from '../api-key.entity.js';

/** Who a request comes from. */
export interface Caller {
  /** For a test key, the test twin. */
  account: Pick<Account, 'id' | 'rateLimit' | 'onMismatch'>;
  /** Owns the email that it sends. While email is being captured, that is the twin for every key. */
  emailAccount: Caller['account'];
  keyId: string;
  permission: Permission;
  domainId: string | null;
}

type KeyHolder = Omit<Caller, 'emailAccount'>;

const FIND = `
  WITH touched AS (
    UPDATE api_keys SET last_used_at = now() WHERE id IN (
      SELECT id FROM api_keys
      WHERE token_hash = ANY ($1) AND revoked_at IS NULL
        AND (last_used_at IS NULL OR last_used_at < now() - interval '1 minute')
      FOR UPDATE SKIP LOCKED)
  )
  SELECT token_hash AS hash, api_keys.id AS "keyId", permission, domain_id AS "domainId",
    json_build_object('id', account_id, 'rateLimit', rate_limit, 'onMismatch', on_mismatch) AS account
  FROM api_keys JOIN accounts ON accounts.id = account_id
  WHERE token_hash = ANY ($1) AND revoked_at IS NULL`;

export async function findCallers(sql: Sql, hashes: string[]): Promise<(KeyHolder | undefined)[]> {
  const rows = await sql.query<KeyHolder & { hash: string }>(FIND, [[...new Set(hashes)]]);
  const byHash = new Map(rows.map(({ hash, ...caller }) => [hash, caller]));
  return hashes.map((hash) => byHash.get(hash));
}
