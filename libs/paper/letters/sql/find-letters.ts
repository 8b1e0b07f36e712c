import type { Sql } from '#platform/database';
import type { ListWindow } from '#platform/paging';
import type { LetterView } from '../views.js';
import type { LetterStatus } from './find-batches.js';
import { BATCH_ERROR, BATCH_STATUS, WITH_HANDOVER } from './states.js';

export interface LetterFilter {
  status?: LetterStatus;
  scanned?: boolean;
}

const STATUS = `coalesce(l.status, ${BATCH_STATUS})`;

const COLUMNS = `
  l.id, l.campaign_id AS "campaignId", l.batch_id AS "batchId", l.recipient_id AS "recipientId",
  l.recipient, ${STATUS} AS status, CASE WHEN l.status IS NULL THEN ${BATCH_ERROR} ELSE l.error END AS error,
  l.earlier_attempts + h.attempt AS attempt, l.reference, l.scans, l.last_scanned_at AS "lastScannedAt",
  l.content_removed_at AS "contentRemovedAt"`;

const FROM = `FROM letters l, LATERAL (SELECT * FROM handovers WHERE id = l.batch_id OFFSET 0) h`;

export async function findLetter(sql: Sql, accountId: string, id: string) {
  const text = `SELECT ${COLUMNS} ${FROM} WHERE l.id = $1 AND h.account_id = $2`;
  return (await sql.query<LetterView>(text, [id, accountId]))[0];
}

/** In the order of the list. The caller has checked that the campaign is the account's. */
export function findLetters(
  sql: Sql,
  campaignId: string,
  { status, scanned }: LetterFilter,
  { cursor, take }: ListWindow,
) {
  const wanted = `l.id > $2 ${scanned ? 'AND l.scans > 0' : ''}`;
  const values = [campaignId, cursor, take];
  if (!status) {
    return sql.query<LetterView>(
      `SELECT ${COLUMNS} ${FROM} WHERE l.campaign_id = $1 AND ${wanted} ORDER BY l.id LIMIT $3`,
      values,
    );
  }
  // The batches say where such letters are, so finding 3 failures does not read 500,000 letters.
  return sql.query<LetterView>(
    `WITH holding AS MATERIALIZED (
       SELECT b.id, (SELECT l.id FROM letters l
         WHERE l.batch_id = b.id AND ${STATUS} = $4 AND ${wanted} ORDER BY l.batch_id, l.id LIMIT 1) AS first
       FROM batches b ${WITH_HANDOVER}
       WHERE b.campaign_id = $1 AND (b.rest > 0 AND ${BATCH_STATUS} = $4 OR 0 <
         CASE $4 WHEN 'sent' THEN b.sent WHEN 'failed' THEN b.failed WHEN 'canceled' THEN b.canceled END)
     )
     SELECT ${COLUMNS}
     FROM (SELECT id FROM holding WHERE first IS NOT NULL ORDER BY first LIMIT $3) b ${WITH_HANDOVER},
     LATERAL (SELECT * FROM letters l WHERE l.batch_id = b.id AND ${STATUS} = $4 AND ${wanted}
       ORDER BY l.batch_id, l.id LIMIT $3) l
     ORDER BY l.id LIMIT $3`,
    [...values, status],
  );
}
