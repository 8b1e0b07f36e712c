import type { HandoverState } from '#handover';
import type { Sql } from '#platform/database';
import type { ListWindow } from '#platform/paging';
import type { Email } from '../email.entity.js';
import type { Progress } from '../progress.js';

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

export const listEmails = (
  sql: Sql,
  accountId: string,
  { operator, cursor, order, take }: ListWindow,
) =>
  sql.query<ListedEmail & { state: HandoverState; progress: Progress | null }>(
    `SELECT page.*, state, progress FROM (
       SELECT id, message_id AS "messageId", "from", "to", cc, bcc, reply_to AS "replyTo", subject,
         created_at AS "createdAt", scheduled_at AS "scheduledAt"
       FROM emails WHERE account_id = $1 AND id ${operator} $2 ORDER BY id ${order} LIMIT $3) page
     JOIN handovers USING (id) ORDER BY id ${order}`,
    [accountId, cursor, take],
  );
