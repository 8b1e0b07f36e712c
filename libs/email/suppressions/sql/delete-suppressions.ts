import type { Sql } from '#platform/database';
import type { Suppression } from '../suppression.entity.js';
import { COLUMNS } from './insert-suppressions.js';

/** Locks in the order that inserts do. With `sourceId`, only what that email caused is deleted. */
export const deleteSuppressions = (
  sql: Sql,
  accountId: string,
  by: 'id' | 'email',
  values: string[],
  sourceId?: string,
) =>
  sql.query<Suppression>(
    `DELETE FROM suppressions WHERE id = ANY (ARRAY(
       SELECT id FROM suppressions WHERE account_id = $1 AND ${by} = ANY ($2)
         AND ($3::uuid IS NULL OR source_id = $3)
       ORDER BY email FOR UPDATE))
     RETURNING ${COLUMNS}`,
    [accountId, values, sourceId ?? null],
  );
