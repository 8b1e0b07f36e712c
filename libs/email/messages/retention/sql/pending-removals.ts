import type { Sql } from '#platform/database';

export interface Removal {
  id: string;
  /** Someone on the email asked to be erased, so more goes than the body, at any age. */
  erasing: boolean;
  /** That someone is its sender. */
  ofSender: boolean;
}

/** Adds the next emails that are older than `days`, and says how many. One worker walks at a time. */
export async function queueOldEmails(sql: Sql, days: number, limit: number): Promise<number> {
  const queued = await sql.query(
    `WITH next AS (
       SELECT id, bool_and(created_at < now() - make_interval(days => $1)) OVER (ORDER BY id) AS old
       FROM (SELECT id, created_at FROM emails
         WHERE id > (SELECT email_id FROM retention_cursor FOR UPDATE SKIP LOCKED)
         ORDER BY id LIMIT $2) page
     ), moved AS (
       UPDATE retention_cursor SET email_id = last.id
       FROM (SELECT id FROM next WHERE old ORDER BY id DESC LIMIT 1) last
     ), queued AS (
       INSERT INTO pending_removals (email_id) SELECT id FROM next WHERE old ON CONFLICT DO NOTHING
     )
     SELECT 1 FROM next WHERE old`,
    [days, limit],
  );
  return queued.length;
}

export async function queueErasures(sql: Sql, removals: Omit<Removal, 'erasing'>[]): Promise<void> {
  await sql.query(
    `INSERT INTO pending_removals (email_id, erasing, of_sender)
     SELECT id, true, "ofSender" FROM jsonb_to_recordset($1) AS given (id uuid, "ofSender" boolean)
     ON CONFLICT (email_id) DO UPDATE SET erasing = true, check_at = now(),
       of_sender = pending_removals.of_sender OR excluded.of_sender`,
    [JSON.stringify(removals)],
  );
}

/**
 * Looks at removals that are due, and puts off those whose email is not ready. The rest are deleted
 * here, so their content must go in the same transaction. Without `days`, only erasures are ready.
 * The lock on the hand-over keeps a report from storing its words meanwhile.
 */
export const takeDueRemovals = (sql: Sql, days: number | undefined, limit: number) =>
  sql.query<Removal & { ready: boolean }>(
    `WITH due AS (
       SELECT email_id AS id, erasing, of_sender AS "ofSender", (
         SELECT state IN ('sent', 'failed', 'canceled')
           AND (erasing OR updated_at < now() - make_interval(days => $1))
         FROM handovers WHERE id = email_id FOR NO KEY UPDATE SKIP LOCKED) IS TRUE AS ready
       FROM pending_removals WHERE check_at <= now()
       ORDER BY check_at LIMIT $2 FOR UPDATE SKIP LOCKED
     ), taken AS (
       DELETE FROM pending_removals WHERE email_id = ANY (ARRAY(SELECT id FROM due WHERE ready))
     ), put_off AS (
       UPDATE pending_removals
       SET check_at = now() + CASE WHEN erasing THEN interval '5 minutes' ELSE interval '1 hour' END
       WHERE email_id = ANY (ARRAY(SELECT id FROM due WHERE NOT ready))
     )
     TABLE due`,
    [days ?? null, limit],
  );
