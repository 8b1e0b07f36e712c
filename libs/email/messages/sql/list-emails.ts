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
  // Arrays go as JSON, which V8 parses many times faster than the driver does.
  return sql.query<ListedEmail & { state: HandoverState; progress: Progress | null }>(
    `SELECT page.*, state, progress FROM (
       SELECT id, message_id AS "messageId", "from", to_json("to") AS "to", to_json(cc) AS cc,
         to_json(bcc) AS bcc, to_json(reply_to) AS "replyTo", subject,
         created_at AS "createdAt", scheduled_at AS "scheduledAt"
       FROM emails WHERE ${condition} ORDER BY id ${order} LIMIT $2) page
     JOIN handovers USING (id) ORDER BY id ${order}`,
    [cursor, take, ...values],
  );
}
