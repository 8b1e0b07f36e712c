import { fieldsHolding } from '#paper/recipients';
import { deleteDocumentsIn } from '#paper/rendering';
import type { Sql } from '#platform/database';
import { WITHOUT_EARLIER_ERRORS } from './states.js';

/** A letter's PDF is rendered anew from its fields for each request, so they and any PDF of its own are all its content. */
const WITHOUT_FIELDS = `recipient = jsonb_set(recipient - 'meanings', '{fields}', '{}'),
  ${WITHOUT_EARLIER_ERRORS}, return_reason = NULL, content_removed_at = now()`;

/** Whether any of a campaign's letters can still be printed, sent again or shown as a PDF. */
export const mayBeRendered = (campaignId: string) =>
  `EXISTS (SELECT FROM letters WHERE campaign_id = ${campaignId} AND content_removed_at IS NULL)`;

/** Only a sent batch is final: a retry can queue a failed or canceled one, and any failed letter. */
export async function removeOldLetterContent(sql: Sql, days: number, limit: number) {
  const batches = await sql.query(
    `WITH old AS (
       UPDATE batches SET content_removed_at = now() WHERE id = ANY (ARRAY(
         SELECT id FROM batches b
         WHERE content_removed_at IS NULL AND (
           SELECT state = 'sent' AND updated_at < now() - make_interval(days => $1)
           FROM handovers WHERE id = b.id)
         ORDER BY id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))
       RETURNING id
     ), removed AS (
       UPDATE letters SET ${WITHOUT_FIELDS}
       WHERE batch_id = ANY (ARRAY(TABLE old)) AND status IS DISTINCT FROM 'failed'
         AND content_removed_at IS NULL
       RETURNING document_id
     ), documents AS (${deleteDocumentsIn('TABLE removed')})
     TABLE old`,
    [days, limit],
  );
  return batches.length;
}

/**
 * The letters that have `lowerCaseValue` in a field, among the account's single letters and those of
 * the campaigns that `campaignIds` selects.
 */
const holding = (accountId: string, campaignIds: string, lowerCaseValue: string) => `
  (campaign_id = ANY (ARRAY(${campaignIds})) OR (account_id = ${accountId} AND design_id IS NOT NULL))
  AND ${fieldsHolding(`recipient -> 'fields'`, lowerCaseValue)} <> '{}'`;

const IS_FINAL = `status IS DISTINCT FROM 'failed' AND (SELECT state FROM handovers WHERE id = batch_id) = 'sent'`;

/** Counts those that meet a condition. One that is not final can still be printed, so it needs its fields. */
export const lettersHoldingCounts = (
  accountId: string,
  campaignIds: string,
  lowerCaseValue: string,
  condition: string,
) => `
  SELECT count(*) FILTER (WHERE ${IS_FINAL}) AS final, count(*) FILTER (WHERE (${IS_FINAL}) IS NOT TRUE) AS open
  FROM letters WHERE (${condition}) AND ${holding(accountId, campaignIds, lowerCaseValue)}`;

/** A statement that removes the fields of the final ones, and counts them. */
export const removeLetterContentHolding = (...where: Parameters<typeof holding>) => `
  WITH removed AS (UPDATE letters SET ${WITHOUT_FIELDS} WHERE ${holding(...where)} AND ${IS_FINAL} RETURNING 1)
  SELECT count(*) FROM removed`;
