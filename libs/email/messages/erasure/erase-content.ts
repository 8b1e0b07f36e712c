import type { Sql } from '#platform/database';
import { rewriteEvents } from '#webhooks';
import { erasedAddress } from '../erased.js';
import type { Removal } from '../retention/sql/pending-removals.js';
import { removeEmailContent } from '../retention/sql/remove-email-content.js';

/** Removes the body, subject and tags, here and in events. No recipient may still be waiting. */
export async function eraseContent(sql: Sql, removals: Omit<Removal, 'erasing'>[]): Promise<void> {
  if (removals.length === 0) return;
  const ids = removals.map(({ id }) => id);
  const sentByThem = removals.filter(({ ofSender }) => ofSender).map(({ id }) => id);
  await removeEmailContent(sql, ids);
  const emails = await sql.query<{
    id: string;
    accountId: string;
    from: string;
    messageId: string;
  }>(
    `UPDATE emails SET subject = '', tags = NULL,
       "from" = CASE WHEN id = ANY ($2) THEN $3 ELSE "from" END,
       envelope_from = CASE WHEN id = ANY ($2) THEN $3 ELSE envelope_from END
     WHERE id = ANY ($1) RETURNING id, account_id AS "accountId", "from", message_id AS "messageId"`,
    [ids, sentByThem, erasedAddress()],
  );

  const byId = new Map(emails.map((email) => [email.id, email]));
  const accountIds = emails.map(({ accountId }) => accountId);
  await rewriteEvents(sql, accountIds, { emailIds: ids }, (data) => {
    const { from, messageId } = byId.get(data.email_id as string) ?? {};
    return { ...data, from, message_id: messageId, subject: '', tags: {} };
  });
}
