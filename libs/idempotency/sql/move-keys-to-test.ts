import type { Sql } from '#platform/database';

/** Gives the keys that made these resources to the test twins, so that each is new to its live account. */
export const moveKeysToTest = (sql: Sql, resourceIds: string[]) =>
  sql.query(
    'UPDATE idempotency_keys SET account_id = test_account_of(account_id) WHERE resource_ids[1] = ANY ($1)',
    [resourceIds],
  );
