import type { Sql } from '#platform/database';

// The evidence on refusals, shared by all workers. A streak is the refusals of one relay in one
// wording with nothing accepted since: nothing at all, or nothing of that sender's.

export interface Refusal {
  emailId: string;
  relay: string;
  sender: string;
  wording: string;
  /** Equal for emails that could well share a fault of their own, such as one text that looks like spam. */
  likeness: string;
}

export interface Streak {
  /** This email met the same refusal before, and the relay has taken the sender's other mail since. */
  isRepeat: boolean;
  /** Unrelated emails in the streak. */
  all: number;
  /** Those of them that are not repeats. */
  fresh: number;
}

export interface Acceptance {
  relay: string;
  sender: string;
  /** How long ago the send began. One that began before a refusal says nothing about it. */
  ageMs: number;
}

const hashOf = (text: string) => `md5(${text})::uuid`;

const STREAK_OF_MINE = `
  SELECT * FROM relay_refusals
  WHERE relay = mine.relay AND wording = mine.wording AND NOT any_accepted_since
  UNION ALL
  SELECT * FROM relay_refusals
  WHERE relay = mine.relay AND wording = mine.wording AND sender = mine.sender AND NOT sender_accepted_since`;

const OF_HELD_SENDER = `
  SELECT FROM relay_refusals WHERE relay = $1 AND sender = ${hashOf('held.key')} AND NOT sender_accepted_since`;

export async function insertRefusals(sql: Sql, refusals: Refusal[]): Promise<void> {
  await sql.query(
    `INSERT INTO relay_refusals AS last (email_id, relay, sender, wording, likeness, refused_at)
     SELECT DISTINCT ON ("emailId", relay) "emailId", relay,
       ${hashOf('sender')}, ${hashOf('wording')}, ${hashOf('likeness')}, now()
     FROM jsonb_to_recordset($1)
       AS given ("emailId" uuid, relay text, sender text, wording text, likeness text)
     ORDER BY "emailId", relay
     ON CONFLICT (email_id, relay) DO UPDATE SET
       wording = excluded.wording, likeness = excluded.likeness, refused_at = now(),
       is_repeat = last.wording = excluded.wording AND last.sender_accepted_since,
       others_accepted = last.others_accepted AND last.wording = excluded.wording
         AND NOT last.sender_accepted_since,
       any_accepted_since = false, sender_accepted_since = false,
       excused = false, may_need_reopening = false`,
    [JSON.stringify(refusals)],
  );
}

/** Counts stop at `enough`. It is a statement apart from the insert, to see other workers' too. */
export async function measureStreaks(sql: Sql, refusals: Refusal[], enough: number) {
  const count = (where: string) => `(
    SELECT count(*) FROM (
      SELECT DISTINCT likeness
      FROM (SELECT * FROM (${STREAK_OF_MINE}) streak WHERE ${where} LIMIT 1000) sample
      LIMIT $3) unrelated)`;
  return sql.query<Streak>(
    `SELECT is_repeat AS "isRepeat", ${count('true')} AS all, ${count('NOT is_repeat')} AS fresh
     FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS given (email_id, relay, position)
     JOIN relay_refusals mine USING (email_id, relay) ORDER BY position`,
    [refusals.map(({ emailId }) => emailId), refusals.map(({ relay }) => relay), enough],
  );
}

/** Notes that the streak of this email's refusal is no fault of the emails in it. */
export async function excuseStreak(sql: Sql, { emailId, relay }: Refusal): Promise<void> {
  await sql.query(
    `UPDATE relay_refusals SET excused = true, may_need_reopening = true
     WHERE relay = $2 AND email_id = ANY (ARRAY(
       SELECT email_id FROM relay_refusals WHERE relay = $2 AND NOT excused AND email_id IN (
         SELECT streak.email_id FROM relay_refusals mine, LATERAL (${STREAK_OF_MINE}) streak
         WHERE mine.email_id = $1 AND mine.relay = $2 AND NOT streak.excused)
       ORDER BY email_id FOR UPDATE))`,
    [emailId, relay],
  );
}

/**
 * True when the email's last refusal was in a streak. With `byPrecedent`, it is enough that within the
 * hour another email was excused for the same words, and has been sent after all.
 */
export async function isExcused(sql: Sql, emailId: string, byPrecedent: boolean): Promise<boolean> {
  const [found] = await sql.query<{ excused: boolean }>(
    `SELECT excused OR $2 AND EXISTS (
       SELECT FROM relay_refusals other
       WHERE relay = mine.relay AND wording = mine.wording AND excused
         AND refused_at > now() - interval '1 hour'
         AND (SELECT state FROM handovers WHERE id = other.email_id) = 'sent') AS excused
     FROM relay_refusals mine WHERE email_id = $1 ORDER BY refused_at DESC LIMIT 1`,
    [emailId, byPrecedent],
  );
  // The evidence is kept for a day. After a longer pause, the relay is asked again.
  return found?.excused ?? true;
}

/** Ends the streaks that these came after. Rows that another worker has locked are its to end. */
export async function noteAcceptances(sql: Sql, acceptances: Acceptance[]): Promise<void> {
  await sql.query(
    `WITH accepted AS (
       SELECT relay, ${hashOf('sender')} AS sender, now() - "ageMs" * interval '1 ms' AS began_at
       FROM jsonb_to_recordset($1) AS given (relay text, sender text, "ageMs" float8)
     ), ended AS (
       SELECT email_id, relay, true AS by_sender FROM accepted JOIN relay_refusals USING (relay, sender)
       WHERE NOT sender_accepted_since AND refused_at < began_at
       UNION ALL
       SELECT email_id, relay, false
       FROM (SELECT relay, max(began_at) AS began_at FROM accepted GROUP BY relay) latest
       JOIN relay_refusals USING (relay) WHERE NOT any_accepted_since AND refused_at < began_at
     ), locked AS (
       SELECT email_id, relay, by_sender
       FROM (SELECT email_id, relay, bool_or(by_sender) AS by_sender FROM ended GROUP BY 1, 2) each_once
       JOIN relay_refusals USING (email_id, relay)
       FOR UPDATE OF relay_refusals SKIP LOCKED
     )
     UPDATE relay_refusals r
     SET any_accepted_since = true, others_accepted = true,
       sender_accepted_since = sender_accepted_since OR by_sender
     FROM locked WHERE r.email_id = locked.email_id AND r.relay = locked.relay`,
    [JSON.stringify(acceptances)],
  );
}

/** What has been accepted, on any worker, since about when each of these holds began. */
export const findAcceptedSince = (
  sql: Sql,
  relay: string,
  holds: { sender: string; ageMs: number }[],
) =>
  sql.query<{ ofSender: boolean; ofAnyone: boolean }>(
    `SELECT NOT EXISTS (${OF_HELD_SENDER}) AS "ofSender", EXISTS (
       ${OF_HELD_SENDER} AND others_accepted AND refused_at > now() - (age_ms + 60000) * interval '1 ms'
     ) AS "ofAnyone"
     FROM unnest($2::text[], $3::float8[]) WITH ORDINALITY AS held (key, age_ms, position)
     ORDER BY position`,
    [relay, holds.map(({ sender }) => sender), holds.map(({ ageMs }) => ageMs)],
  );

export async function deleteOldRefusals(sql: Sql): Promise<void> {
  await sql.query(
    `DELETE FROM relay_refusals WHERE ctid = ANY (ARRAY(
       SELECT ctid FROM relay_refusals WHERE refused_at < now() - interval '1 day'
       ORDER BY refused_at LIMIT 5000 FOR UPDATE SKIP LOCKED))`,
  );
}
