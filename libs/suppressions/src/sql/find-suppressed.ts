import type { Sql } from '#database';
import type { Origin } from '../suppression.entity.js';

/** A condition for another query's select list, so that asking costs no round trip of its own. */
export const hasSuppressions = (accountId: string) =>
  `EXISTS (SELECT FROM suppressions WHERE suppressions.account_id = ${accountId})`;

export const findSuppressed = (sql: Sql, accountIds: string[], emails: string[]) =>
  sql.query<{ position: number; origin: Origin }>(
    `SELECT position, origin
     FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS asked (account_id, email, position)
     JOIN suppressions USING (account_id, email)`,
    [accountIds, emails],
  );
