import type { Sql } from '#platform/database';
import type { PreviewView } from '../../campaign-view.js';

/** `repeats` counts the letters left out for people who have had this one. */
export type CheckResult = Omit<PreviewView, 'import'> & { repeats: number };

export interface Check {
  /** Null until every letter has been laid out. */
  result: CheckResult | { problem: string } | null;
  rowsDone: number;
}

export async function findCheck(sql: Sql, draftId: string, inputs: string) {
  const [check] = await sql.query<Check>(
    'SELECT result, rows_done AS "rowsDone" FROM draft_checks WHERE draft_id = $1 AND inputs = $2',
    [draftId, inputs],
  );
  return check;
}

export async function findUnprintable(sql: Sql, draftId: string) {
  const [check] = await sql.query<{ ids: string[]; listed: CheckResult['unprintable'] | null }>(
    `SELECT to_json(unprintable_ids) AS ids, result -> 'unprintable' AS listed FROM draft_checks WHERE draft_id = $1`,
    [draftId],
  );
  const faults = check?.listed?.map(
    ({ recipientId = '', reason }) => [recipientId, reason] as const,
  );
  return { unprintableIds: check?.ids ?? [], faults: Object.fromEntries(faults ?? []) };
}

/**
 * Makes `runner` the one to check these inputs, unless a live runner is at it or their result is
 * younger than `freshSeconds`. An older result of the same inputs stands until the new one comes.
 */
export async function claimCheck(
  sql: Sql,
  check: { draftId: string; inputs: string; runner: string },
  { freshSeconds, silentSeconds }: { freshSeconds: number; silentSeconds: number },
): Promise<boolean> {
  const claimed = await sql.query(
    `INSERT INTO draft_checks AS old (draft_id, inputs, runner)
     SELECT id, $2, $3 FROM campaign_drafts WHERE id = $1 AND campaign_id IS NULL FOR SHARE
     ON CONFLICT (draft_id) DO UPDATE SET inputs = $2, runner = $3, rows_done = 0, seen_at = now(),
       result = CASE WHEN old.inputs = $2 THEN old.result END
     WHERE old.inputs <> $2 OR old.seen_at <= now() - make_interval(secs =>
       CASE WHEN old.runner IS NOT NULL THEN $5::integer WHEN old.result ? 'problem' THEN 0 ELSE $4 END)
     RETURNING 1`,
    [check.draftId, check.inputs, check.runner, freshSeconds, silentSeconds],
  );
  return claimed.length > 0;
}

/** False once the check is no longer this runner's, or no longer wanted. */
export async function reportProgress(sql: Sql, draftId: string, runner: string, rowsDone: number) {
  const kept = await sql.query(
    `UPDATE draft_checks SET rows_done = $3, seen_at = now()
     WHERE draft_id = $1 AND runner = $2 RETURNING 1`,
    [draftId, runner, rowsDone],
  );
  return kept.length > 0;
}

export async function finishCheck(
  sql: Sql,
  { draftId, runner }: { draftId: string; runner: string },
  result: NonNullable<Check['result']>,
  unprintableIds: string[] = [],
): Promise<void> {
  await sql.query(
    `UPDATE draft_checks SET runner = NULL, seen_at = now(), result = $3, unprintable_ids = $4
     WHERE draft_id = $1 AND runner = $2`,
    [draftId, runner, JSON.stringify(result), `{${unprintableIds.join()}}`],
  );
}

export async function deleteCheck(sql: Sql, draftId: string): Promise<void> {
  await sql.query('DELETE FROM draft_checks WHERE draft_id = $1', [draftId]);
}
