// Fragments for a statement that deletes lists which nobody has touched for a while.

/** When each list last changed. `FOR UPDATE OF` its alias locks the list. */
export const LIST_UPDATE_TIMES = '(SELECT id, updated_at FROM lists)';

/** Deletes a list that the statement has locked, with its recipients and imports. */
export const deleteList = (id: string) => `DELETE FROM lists WHERE id = ${id}`;
