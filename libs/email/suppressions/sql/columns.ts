export const COLUMNS =
  'id, account_id AS "accountId", email, origin, source_id AS "sourceId", created_at AS "createdAt"';
