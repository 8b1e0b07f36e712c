import { anyIdSql } from '#platform/ids';
import { historyWith } from './history.js';

/**
 * The holder may record. So may whoever made the mark, however late, since it alone saw the answer:
 * that turns `unknown` into the truth, unless a person or a later mark has moved the row on.
 */
export const RECORD_OUTCOME = `
  UPDATE handovers SET
    state = change.state, lapses = 0,
    due_at = CASE WHEN change.state = 'queued' AND change."delayMs" > 0
      THEN now() + change."delayMs" * interval '1 ms' ELSE due_at END,
    first_due_at = CASE WHEN change.state = 'queued' AND change."delayMs" > 0
      THEN coalesce(first_due_at, due_at) ELSE first_due_at END,
    blocked = change.blocked IS TRUE,
    partly_unknown = change.state IN ('queued', 'handing_over')
      AND coalesce(change."partlyUnknown", partly_unknown),
    lease_token = NULL,
    lease_until = CASE WHEN change.state = 'handing_over'
      THEN now() + change."delayMs" * interval '1 ms' END,
    mark = CASE WHEN change.state NOT IN ('queued', 'canceled') THEN handovers.mark END,
    mark_token = CASE WHEN change.state IN ('handing_over', 'unknown')
      THEN nullif(mark_token, change.token) END,
    progress = coalesce(change.progress, handovers.progress),
    detail = coalesce(change.detail, handovers.detail),
    history = CASE WHEN change.detail IS NULL THEN history
      ELSE ${historyWith('change.state', 'change.detail', `coalesce(change.kind, 'attempt')`)} END,
    updated_at = now()
  FROM change
  WHERE change.state IS NOT NULL AND handovers.id = ${anyIdSql('$3')} AND handovers.id = change.id
    AND (lease_token = change.token
      OR (mark_token = change.token AND change.state NOT IN ('handing_over', 'unknown')
        AND change."fitsStatement" IS NOT TRUE))
  RETURNING change.position, change.id`;
