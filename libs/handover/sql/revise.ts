import type { Sql } from '#platform/database';
import { anyIdSql } from '#platform/ids';
import type { HandoverState } from '../channel.js';
import { toJsonb } from './apply-changes.js';
import { historyWith } from './history.js';

export interface Revision {
  id: string;
  state: Exclude<HandoverState, 'claimed' | 'handing_over'>;
  progress: unknown;
  partlyUnknown: boolean;
  /** Makes an entry in the history. */
  detail?: string;
}

/**
 * Like `lockHandovers`, but passes over rows that are locked, and gives the ids that it got. A worker
 * locks a group of rows in no fixed order, so waiting for several of them could deadlock with it.
 */
export async function lockFreeHandovers(tx: Sql, ids: string[]): Promise<string[]> {
  const locked = await tx.query<{ id: string }>(
    `SELECT id FROM handovers WHERE id = ${anyIdSql('$1')} FOR NO KEY UPDATE SKIP LOCKED`,
    [ids],
  );
  return locked.map(({ id }) => id);
}

/**
 * Stores what was learned after a hand-over. Unlike an amendment, it leaves a waiting row's due time
 * alone. A holder's lease and a late answer's token end, since either would write the old progress
 * back. Call it under a lock, with progress that was read under that lock.
 */
export async function reviseUnlessHandingOver(tx: Sql, revisions: Revision[]): Promise<void> {
  if (revisions.length === 0) return;
  await tx.query(
    `UPDATE handovers SET
       state = given.state, progress = given.progress, detail = coalesce(given.detail, handovers.detail),
       history = CASE WHEN given.detail IS NULL THEN history
         ELSE ${historyWith('given.state', 'given.detail', `'revised'`)} END,
       blocked = blocked AND given.state = 'queued',
       partly_unknown = given."partlyUnknown" AND given.state = 'queued',
       mark = CASE WHEN given.state NOT IN ('queued', 'canceled') THEN mark END, mark_token = NULL,
       lease_token = NULL, lease_until = NULL,
       updated_at = CASE WHEN given.state = handovers.state THEN updated_at ELSE now() END
     FROM jsonb_to_recordset($1)
       AS given (id uuid, state text, detail text, progress jsonb, "partlyUnknown" boolean)
     WHERE handovers.id = ${anyIdSql('$2')} AND handovers.id = given.id AND handovers.state <> 'handing_over'`,
    [toJsonb(revisions), revisions.map(({ id }) => id)],
  );
}
