import type { Sql } from '#platform/database';
import type { Origin } from '../suppression.entity.js';

/**
 * A condition for another query's select list, so that asking costs no round trip of its own. The
 * order forces the index: with EXISTS, Postgres reads one account's long list to answer for another.
 */
export const hasSuppressions = (accountId: string) => `
  (SELECT true FROM suppressions WHERE suppressions.account_id = ${accountId}
   ORDER BY suppressions.email LIMIT 1) IS TRUE`;

export const findSuppressed = (sql: Sql, accountIds: string[], emails: string[]) =>
  sql.query<{ position: number; origin: Origin }>(
    `SELECT position, origin
     FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS asked (account_id, email, position)
     JOIN suppressions USING (account_id, email)`,
    [accountIds, emails],
  );
