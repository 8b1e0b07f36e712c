/**
 * The delete as a CTE, for a statement that deletes the messages too. `source` selects the ids of
 * rows that it has locked and found to be finished.
 */
export const deleteHandoversFrom = (source: string) =>
  `DELETE FROM handovers WHERE id = ANY (ARRAY(${source}))`;
