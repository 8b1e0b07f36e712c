import { v7 } from 'uuid';
import type { Sql } from '#platform/database';
import type { Suppression } from '../suppression.entity.js';
import { findSuppressed } from './find-suppressed.js';

/**
 * Stores suppressions from another service, with no events, and says how many were new. Lists go by
 * id, so each id is made from its date. Sorted as other inserts are, so that they cannot deadlock.
 */
export async function adoptSuppressions(
  sql: Sql,
  accountId: string,
  adopted: Pick<Suppression, 'email' | 'origin' | 'sourceId' | 'createdAt'>[],
): Promise<number> {
  const rows = adopted.map((row) => ({ ...row, id: v7({ msecs: row.createdAt.getTime() }) }));
  const inserted = await sql.query(
    `INSERT INTO suppressions (account_id, id, email, origin, source_id, created_at)
     SELECT $1, * FROM jsonb_to_recordset($2)
       AS given (id uuid, email text COLLATE "C", origin text, "sourceId" uuid, "createdAt" timestamptz)
     ORDER BY email, id
     ON CONFLICT DO NOTHING RETURNING id`,
    [accountId, JSON.stringify(rows)],
  );
  return inserted.length;
}

export async function countSuppressed(sql: Sql, accountId: string, emails: string[]) {
  return (
    await findSuppressed(
      sql,
      emails.map(() => accountId),
      emails,
    )
  ).length;
}
