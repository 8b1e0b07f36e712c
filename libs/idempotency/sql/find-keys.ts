import type { Sql } from '#platform/database';
import type { KeyScope, Receipt } from '../key.js';

export interface StoredKey extends Receipt {
  requestId: string;
  fingerprint: string;
  expired: boolean;
}

const FIND = `
  SELECT (wanted.position - 1)::integer AS position, request_id AS "requestId", fingerprint,
    to_json(resource_ids) AS "resourceIds", response, (expires_at <= now()) IS TRUE AS expired
  FROM ROWS FROM (jsonb_to_recordset($1) AS ("accountId" uuid, route text, key text))
    WITH ORDINALITY AS wanted (account_id, route, key, position),
  LATERAL (
    SELECT * FROM idempotency_keys stored
    WHERE (stored.key, stored.account_id, stored.route) = (wanted.key, wanted.account_id, wanted.route)
    LIMIT 1
  ) stored`;

/** One result for each scope, in order. */
export async function findKeys(sql: Sql, scopes: KeyScope[]): Promise<(StoredKey | undefined)[]> {
  const found = new Array<StoredKey | undefined>(scopes.length);
  for (const row of await sql.query<StoredKey & { position: number }>(FIND, [
    JSON.stringify(scopes),
  ])) {
    found[row.position] = row;
  }
  return found;
}
