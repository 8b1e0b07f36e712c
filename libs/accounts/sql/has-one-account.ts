/** For another query's select list. It stops at the second account, and test twins do not count. */
export const HAS_ONE_ACCOUNT = `(
  SELECT count(*) = 1 FROM (SELECT FROM accounts WHERE live_id IS NULL LIMIT 2) AS first_two)`;

export const HAS_SEVERAL_ACCOUNTS = 'EXISTS (SELECT FROM accounts WHERE live_id IS NULL OFFSET 1)';
