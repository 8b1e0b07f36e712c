export const UTC_TODAY = `(now() AT TIME ZONE 'UTC')::date`;

/**
 * Charges one email for each row of `source`, as a CTE of the statement that stores them. Going over
 * breaks the `within_quota` constraint, which undoes the whole statement, keys included.
 */
export const chargeQuotaFor = (source: string) => `
  INSERT INTO quota_usage (account_id, day, used, quota)
  SELECT account_id, ${UTC_TODAY}, count(*), (SELECT daily_quota FROM accounts WHERE id = account_id)
  FROM ${source} GROUP BY account_id ORDER BY account_id
  ON CONFLICT (account_id, day) DO UPDATE
    SET used = quota_usage.used + excluded.used, quota = excluded.quota`;
