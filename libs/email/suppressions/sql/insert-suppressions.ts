import type { Sql } from '#platform/database';
import type { Suppression } from '../suppression.entity.js';

export const COLUMNS =
  'id, account_id AS "accountId", email, origin, source_id AS "sourceId", created_at AS "createdAt"';

export type NewSuppression = Omit<Suppression, 'createdAt'>;

/**
 * Gives one row for each distinct address: the new one, or the one that was there. The empty update
 * is what returns the latter, even if it was committed meanwhile. Sorted, so two batches cannot deadlock.
 */
export const insertSuppressions = (sql: Sql, rows: NewSuppression[]) =>
  sql.query<Suppression>(
    `INSERT INTO suppressions (id, account_id, email, origin, source_id)
     SELECT DISTINCT ON ("accountId", email) * FROM jsonb_to_recordset($1)
       AS given (id uuid, "accountId" uuid, email text COLLATE "C", origin text, "sourceId" uuid)
     ORDER BY "accountId", email, id
     ON CONFLICT (account_id, email) DO UPDATE SET origin = suppressions.origin
     RETURNING ${COLUMNS}`,
    [JSON.stringify(rows)],
  );
