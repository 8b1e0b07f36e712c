/**
 * For another query's select list: the names of the relays that the account is limited to, best
 * first, or NULL if it may use any. The column is renamed so that a bare `id` means the caller's.
 */
export const relaysOf = (accountIdSql: string): string => `(
  SELECT names FROM (SELECT id, relays FROM accounts) AS relay_choice (chooser_id, names)
  WHERE chooser_id = ${accountIdSql})`;
