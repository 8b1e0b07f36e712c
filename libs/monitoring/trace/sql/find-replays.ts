import type { Sql } from '#platform/database';
import type { OriginalRequest } from '../timeline.js';

export const findReplays = (sql: Sql, requestId: string) =>
  sql.query<OriginalRequest['replays'][number]>(
    `SELECT mismatch, count, first_at AS "firstAt", last_at AS "lastAt"
     FROM replays WHERE request_id = $1`,
    [requestId],
  );
