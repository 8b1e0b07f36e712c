import { HAS_ONE_ACCOUNT, relaysOf } from '#accounts';
import type { Attachment } from '#email/mime';
import { hasSuppressions } from '#email/suppressions';
import type { Sql } from '#platform/database';
import { anyIdSql } from '#platform/ids';
import { hasWebhook } from '#webhooks';
import type { Email } from '../../email.entity.js';
import type { Reported } from '../../events.js';
import { allAttachments } from '../../sql/find-attachments.js';
import { readWhole } from '../../sql/read-slices.js';

export type Content = Pick<Email, 'html' | 'text' | 'raw'> & { attachments: Attachment[] };

export type LoadedEmail = Pick<
  Email,
  | 'id'
  | 'messageId'
  | 'envelopeFrom'
  | 'envelopeTo'
  | 'from'
  | 'to'
  | 'cc'
  | 'replyTo'
  | 'subject'
  | 'headers'
  | 'tags'
  | 'templateId'
  | 'bytes'
  | 'resendOnUnknown'
  | 'priority'
> & {
  /** The relays that its account may use, best first. Null is all of them. */
  relays: string[] | null;
  /** Whether its account is the only one that there is. */
  isOnlyAccount: boolean;
  isContentRemoved: boolean;
  createdAt: string;
  /** Seconds since 1970. */
  date: number;
  /** Null when it is too large to hold while the email waits its turn. */
  content: Content | null;
  /** Whether its account has any. */
  hasSuppressions: boolean;
  /** Whether its account had one when the email was loaded. */
  hasWebhook: boolean;
};

const MAX_WAITING_BYTES = 100_000;

// One JSON value a row: V8 parses it faster than the driver parses arrays and timestamps.
const LOAD = `
  SELECT json_build_object(
    'id', id, 'messageId', message_id, 'envelopeFrom', envelope_from, 'envelopeTo', envelope_to,
    'from', "from", 'to', "to", 'cc', cc, 'replyTo', reply_to, 'subject', subject, 'headers', headers,
    'tags', tags, 'templateId', template_id, 'createdAt', created_at,
    'bytes', bytes, 'resendOnUnknown', resend_on_unknown, 'priority', priority,
    'relays', ${relaysOf('emails.account_id')}, 'isContentRemoved', content_removed_at IS NOT NULL,
    'isOnlyAccount', ${HAS_ONE_ACCOUNT},
    'hasSuppressions', ${hasSuppressions('emails.account_id')},
    'hasWebhook', ${hasWebhook('emails.account_id')},
    'date', extract(epoch FROM greatest(created_at, scheduled_at))) AS email,
    small, CASE WHEN small THEN html END AS html, CASE WHEN small THEN text END AS text,
    CASE WHEN small THEN raw END AS raw
  FROM emails, LATERAL (SELECT bytes <= $2 AND attachment_count = 0 AS small) size
  WHERE id = ${anyIdSql('$1')}`;

export async function loadEmails(
  sql: Sql,
  ids: string[],
  { withContent = true } = {},
): Promise<Map<string, LoadedEmail>> {
  const rows = await sql.query<Content & { email: LoadedEmail; small: boolean }>(LOAD, [
    ids,
    withContent ? MAX_WAITING_BYTES : -1,
  ]);
  return new Map(
    rows.map(({ email, small, html, text, raw }) => {
      email.content = small ? { html, text, raw, attachments: [] } : null;
      return [email.id, email];
    }),
  );
}

/** What events say of these emails. */
export const loadReported = (sql: Sql, ids: string[]) =>
  sql.query<Reported>(
    `SELECT id, account_id AS "accountId", message_id AS "messageId", "from", subject, headers, tags,
       template_id AS "templateId", created_at AS "createdAt"
     FROM emails WHERE id = ${anyIdSql('$1')}`,
    [ids],
  );

class Abandoned extends Error {}

/** Undefined if it is abandoned meanwhile. Its caller holds a place that other mail may be waiting for. */
export function loadContent(sql: Sql, id: string, isAbandoned: () => boolean) {
  const afterSlice = () => {
    if (isAbandoned()) throw new Abandoned();
  };
  return readContent(sql, id, afterSlice).catch((error: unknown) => {
    if (error instanceof Abandoned) return undefined;
    throw error;
  });
}

async function readContent(sql: Sql, id: string, afterSlice: () => void): Promise<Content> {
  const [email] = await sql.query<Pick<Content, 'html' | 'text'> & { size: number | null }>(
    'SELECT html, text, octet_length(raw) AS size FROM emails WHERE id = $1',
    [id],
  );
  if (!email) throw new Error(`Email ${id} is missing`);
  const { html, text, size } = email;
  if (size)
    return {
      html,
      text,
      raw: await readWhole(sql, 'message', { id, size }, afterSlice),
      attachments: [],
    };

  const attachments: Attachment[] = [];
  for (const file of await allAttachments(sql, id)) {
    attachments.push({ ...file, content: await readWhole(sql, 'attachment', file, afterSlice) });
  }
  return { html, text, raw: null, attachments };
}
