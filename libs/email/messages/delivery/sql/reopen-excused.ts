import type { Sql } from '#platform/database';

/** Excused emails that may have failed before they were. Those that a worker holds are left for later. */
export async function findExcusedToReopen(sql: Sql, limit: number) {
  return sql.query<{ id: string; relay: string; wordingHash: string }>(
    `SELECT email_id AS id, relay, replace(wording::text, '-', '') AS "wordingHash"
     FROM relay_refusals WHERE may_need_reopening AND (
       SELECT state FROM handovers WHERE id = email_id) NOT IN ('claimed', 'handing_over')
     ORDER BY refused_at LIMIT $1`,
    [limit],
  );
}

/**
 * The emails that its account has since sent to the same people, and that may say the same. Only the
 * bodies of those that came whole are left to compare: their files are not counted until someone asks for them.
 */
export const findLaterLikeIt = (sql: Sql, emailId: string, limit: number) =>
  sql.query<{ id: string }>(
    `SELECT again.id FROM emails first JOIN emails again
       ON lower(again.envelope_to[1]) COLLATE "C" = lower(first.envelope_to[1]) AND again.id > first.id
     WHERE first.id = $1
       AND (again.account_id, again.envelope_to, again.subject)
         = (first.account_id, first.envelope_to, first.subject)
       AND (first.raw IS NOT NULL OR again.raw IS NOT NULL
         OR (again.html, again.text, again.attachment_count)
           IS NOT DISTINCT FROM (first.html, first.text, first.attachment_count))
     LIMIT $2`,
    [emailId, limit],
  );

export async function noteReopened(sql: Sql, refusals: { id: string; relay: string }[]) {
  await sql.query(
    `UPDATE relay_refusals SET may_need_reopening = false
     WHERE (email_id, relay) IN (SELECT * FROM unnest($1::uuid[], $2::text[]))`,
    [refusals.map(({ id }) => id), refusals.map(({ relay }) => relay)],
  );
}
