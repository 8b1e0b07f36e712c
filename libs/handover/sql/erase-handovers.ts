import { ERASED } from '#platform/database';

/**
 * The end of a statement that erases a person from the messages too. `source` names a CTE with each
 * row's id and its new progress and mark; `ids` is an array of the same ids, for the index.
 *
 * The history keeps its times and states. Details go, as a receiver's reply may name anyone in any
 * way. Clearing the mark's token keeps a late answer from writing the old progress back.
 */
export const eraseHandoversFrom = (source: string, ids: string) => `
  UPDATE handovers SET progress = ${source}.progress, mark = ${source}.mark, mark_token = NULL,
    detail = CASE WHEN detail IS NOT NULL THEN '${ERASED}' END,
    history = (SELECT coalesce(jsonb_agg(entry || '{"detail": "${ERASED}"}' ORDER BY place), '[]')
      FROM jsonb_array_elements(history) WITH ORDINALITY AS entries (entry, place))
  FROM ${source} WHERE handovers.id = ANY (${ids}) AND handovers.id = ${source}.id`;
