import type { Sql } from '#platform/database';
import { rewriteEvents } from '#webhooks';

/** The caller has checked that these emails can never be handed over again. */
export async function removeEmailContent(sql: Sql, ids: string[]): Promise<void> {
  const removed = await sql.query<{ accountId: string }>(
    `UPDATE emails SET html = NULL, text = NULL, raw = NULL, headers = NULL, content_removed_at = now()
     WHERE id = ANY ($1) AND content_removed_at IS NULL RETURNING account_id AS "accountId"`,
    [ids],
  );
  // A separate statement, so that it sees files stored by a transaction that the update waited for.
  await sql.query('DELETE FROM email_attachments WHERE email_id = ANY ($1)', [ids]);
  if (removed.length === 0) return;
  const accountIds = [...new Set(removed.map(({ accountId }) => accountId))];
  await rewriteEvents(sql, accountIds, { emailIds: ids, withHeaders: true }, (data) => ({
    ...data,
    headers: undefined,
  }));
}
