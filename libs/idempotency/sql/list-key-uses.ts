import type { Sql } from '#platform/database';

export interface KeyUse {
  route: string;
  resourceIds: string[];
  createdAt: Date;
  expiresAt: Date | null;
}

/** The routes on which a retry with this key would be a replay. */
export const listKeyUses = (sql: Sql, accountId: string, key: string) =>
  sql.query<KeyUse>(
    `SELECT route, resource_ids AS "resourceIds", created_at AS "createdAt", expires_at AS "expiresAt"
     FROM idempotency_keys
     WHERE key = $2 AND account_id = $1 AND (expires_at IS NULL OR expires_at > now())
     ORDER BY created_at`,
    [accountId, key],
  );
