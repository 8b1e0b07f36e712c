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

/** Whether a later email, to the same people with the same subject, has met the same refusal. */
export async function wasSentAgain(sql: Sql, emailId: string): Promise<boolean> {
  const later = await sql.query(
    `SELECT FROM relay_refusals mine JOIN emails first ON first.id = mine.email_id,
       relay_refusals other JOIN emails again ON again.id = other.email_id
     WHERE mine.email_id = $1 AND other.excused AND other.email_id > mine.email_id
       AND (other.relay, other.wording, other.sender) = (mine.relay, mine.wording, mine.sender)
       AND (again.envelope_to, again.subject) = (first.envelope_to, first.subject)
     LIMIT 1`,
    [emailId],
  );
  return later.length > 0;
}

export async function noteReopened(sql: Sql, refusals: { id: string; relay: string }[]) {
  await sql.query(
    `UPDATE relay_refusals SET may_need_reopening = false
     WHERE (email_id, relay) IN (SELECT * FROM unnest($1::uuid[], $2::text[]))`,
    [refusals.map(({ id }) => id), refusals.map(({ relay }) => relay)],
  );
}
