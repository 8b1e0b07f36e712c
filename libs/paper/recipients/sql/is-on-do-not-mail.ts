/** A test of the row in scope. As a scalar subquery it is one index probe, whatever the statistics. */
export const isOnDoNotMail = (account: string) => `
  (SELECT true FROM do_not_mail
   WHERE do_not_mail.account_id = ${account} AND match_key IN (person_key, address_key) LIMIT 1) IS NOT NULL`;
