import type { HandoverState } from '#handover';
import type { Sql } from '#platform/database';
import type { ListWindow } from '#platform/paging';
import type { Email } from '../email.entity.js';
import type { Progress } from '../progress.js';
import { idsAddressed } from './find-addressed.js';

export type ListedEmail = Pick<
  Email,
  | 'id'
  | 'messageId'
  | 'from'
  | 'to'
  | 'cc'
  | 'bcc'
  | 'replyTo'
  | 'subject'
  | 'createdAt'
  | 'scheduledAt'
>;

export function listEmails(sql: Sql, accountId: string, window: ListWindow, recipient?: string) {
  const { operator, cursor, order, take } = window;
  const [condition, ...values] = recipient
    ? [
        `id = ANY (ARRAY(SELECT id FROM (${idsAddressed(window, 'account_id = $4')}) addressed
           ORDER BY id ${order} LIMIT $2))`,
        recipient,
        accountId,
      ]
    : [`account_id = $3 AND id ${operator} $1`, accountId];
  return sql.query<ListedEmail & { state: HandoverState; progress: Progress | null }>(
    `SELECT page.*, state, progress FROM (
       SELECT id, message_id AS "messageId", "from", "to", cc, bcc, reply_to AS "replyTo", subject,
         created_at AS "createdAt", scheduled_at AS "scheduledAt"
       FROM emails WHERE ${condition} ORDER BY id ${order} LIMIT $2) page
     JOIN handovers USING (id) ORDER BY id ${order}`,
    [cursor, take, ...values],
  );
}
