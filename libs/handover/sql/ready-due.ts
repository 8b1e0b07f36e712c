import type { Sql } from '#platform/database';
import { LATER, secondOf } from './waiting.js';

const SECOND = secondOf('due_at');

const firstGroup = (after: string) => `
  SELECT ${SECOND} AS second, account_id FROM handovers
  WHERE channel = $1 AND ${LATER} AND ${SECOND} <= ${secondOf('now()')} ${after}
  ORDER BY 1, 2 LIMIT 1`;

// Hops along the index from one account's rows for one second to the next such group, and takes equally
// from each. Taking the oldest rows instead would leave everyone behind one account's backlog.
const READY_DUE = `
  WITH RECURSIVE due_group AS (
    (${firstGroup('')})
    UNION ALL
    SELECT next.* FROM due_group previous,
      LATERAL (${firstGroup(`AND (${SECOND}, account_id) > (previous.second, previous.account_id)`)}) next
  ), page AS (SELECT * FROM due_group LIMIT $2)
  UPDATE handovers SET updated_at = now()
  WHERE id = ANY (ARRAY(
    SELECT due.id FROM page, LATERAL (
      SELECT id FROM handovers
      WHERE channel = $1 AND ${LATER} AND ${SECOND} = page.second AND account_id = page.account_id
        AND due_at <= now()
      ORDER BY due_at LIMIT $2 / greatest((SELECT count(*) FROM page), 1) FOR UPDATE SKIP LOCKED
    ) due))
  RETURNING 1`;

/** Makes up to `limit` rows `READY` whose time has come, and says how many. */
export const readyDue = async (sql: Sql, channel: string, limit: number) =>
  (await sql.query(READY_DUE, [channel, limit])).length;
