import { chargeQuotaFor } from '#accounts';
import { insertHandoversFrom } from '#handover';
import type { GroupWriter, NewKey } from '#idempotency';
import { newId } from '#platform/ids';
import { laneOf } from '../../priority.js';
import { EMAIL_CHANNEL } from '../../progress.js';
import { priorityOf, type Draft } from '../draft.js';
import type { SendOptions } from '../send-options.js';

export interface EmailRequest {
  newKey: NewKey;
  options: SendOptions;
  drafts: Draft[];
}

export const bytesOf = ({ html, text, raw, attachments }: Draft) =>
  attachments.reduce(
    (sum, { content }) => sum + content.length,
    (html?.length ?? 0) + (text?.length ?? 0) + (raw?.length ?? 0),
  );

const lengthOf = (texts: string[]) => texts.reduce((sum, { length }) => sum + length, 0);

/** With 150 long addresses and 75 long tags, an email's fields far outweigh a short body. */
const fieldBytesOf = ({ envelopeTo, to, cc, bcc, replyTo, subject, headers, tags }: Draft) =>
  lengthOf(envelopeTo.concat(to, cc, bcc, replyTo, subject)) +
  (headers || tags ? JSON.stringify([headers, tags]).length : 0);

const COLUMNS = `id, account_id, request_id, idempotency_key, message_id, envelope_from, envelope_to,
  "from", subject, tags, template_id, bytes, scheduled_at`;

/** Most emails have these values, so their rows leave them out: Postgres takes its time over each field. */
const USUAL = {
  '"to"': 'envelope_to',
  cc: `'{}'`,
  bcc: `'{}'`,
  reply_to: `'{}'`,
  attachment_count: '0',
  resend_on_unknown: 'false',
  priority: `'normal'`,
};
const OR_USUAL = Object.entries(USUAL).map(([column, value]) => `coalesce(${column}, ${value})`);

const unlessEmpty = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);
const areSame = (some: string[], others: string[]) =>
  some.length === others.length && some.every((text, at) => text === others[at]);

const sliceOf = (column: string) => `substr($3::bytea, ${column}[1], ${column}[2])`;
const textOf = (column: string) => `convert_from(${sliceOf(column)}, 'UTF8')`;

/** Content travels as one binary value, `$3`, and rows name their slice: in JSON it would be escaped and copied. */
export const INSERT_EMAILS: GroupWriter<EmailRequest> = {
  ctes: [
    `draft AS (
      SELECT * FROM jsonb_to_recordset($2) AS draft (
        id uuid, account_id uuid, request_id uuid, idempotency_key text, message_id text,
        envelope_from text, envelope_to text[], "from" text, "to" text[], cc text[], bcc text[],
        reply_to text[], subject text, html integer[], text integer[], headers text, tags json, template_id uuid,
        attachment_count integer, bytes integer, resend_on_unknown boolean, scheduled_at timestamptz,
        priority text, lane uuid, expires_in integer, raw integer[], attachments jsonb)
      WHERE request_id IN (SELECT request_id FROM accepted))`,
    `inserted AS (
      INSERT INTO emails (${COLUMNS}, ${Object.keys(USUAL).join(', ')}, headers, html, text, raw)
      SELECT ${COLUMNS}, ${OR_USUAL.join(', ')},
        headers::json, ${textOf('html')}, ${textOf('text')}, ${sliceOf('raw')} FROM draft
      ON CONFLICT (id) DO NOTHING RETURNING id)`,
    `stored AS (
      SELECT id, account_id, lane, scheduled_at, expires_in, attachments FROM draft
      WHERE id IN (SELECT id FROM inserted))`,
    `attached AS (
      INSERT INTO email_attachments (id, email_id, filename, content_type, content_id, content)
      SELECT file.id, stored.id, filename, "contentType", "contentId", ${sliceOf('content')}
      FROM stored, jsonb_to_recordset(attachments)
        AS file (id uuid, filename text, "contentType" text, "contentId" text, content integer[]))`,
    `queued AS (${insertHandoversFrom(
      EMAIL_CHANNEL,
      `SELECT id, account_id, lane, scheduled_at,
         greatest(scheduled_at, now()) + make_interval(secs => expires_in)
       FROM stored`,
    )})`,
    `charged AS (${chargeQuotaFor('stored')})`,
  ],

  values(requests) {
    const blobs: Buffer[] = [];
    let end = 0;
    const slice = (blob: Buffer) => {
      blobs.push(blob);
      end += blob.length;
      return [end - blob.length + 1, blob.length];
    };
    const sliceText = (text: string | null) =>
      text === null ? undefined : slice(Buffer.from(text));
    const rows = requests.flatMap(({ newKey, options, drafts }) =>
      drafts.map((draft) => {
        const priority = priorityOf(draft, options);
        return {
          id: draft.id,
          account_id: newKey.accountId,
          request_id: newKey.requestId,
          idempotency_key: newKey.key,
          message_id: draft.messageId,
          envelope_from: draft.envelopeFrom,
          envelope_to: draft.envelopeTo,
          from: draft.from,
          to: areSame(draft.to, draft.envelopeTo) ? undefined : draft.to,
          cc: unlessEmpty(draft.cc),
          bcc: unlessEmpty(draft.bcc),
          reply_to: unlessEmpty(draft.replyTo),
          subject: draft.subject,
          html: sliceText(draft.html),
          text: sliceText(draft.text),
          // As text, since jsonb would sort them.
          headers: draft.headers ? JSON.stringify(draft.headers) : undefined,
          tags: draft.tags ?? undefined,
          template_id: draft.templateId ?? undefined,
          attachment_count: unlessEmpty(draft.attachments)?.length,
          bytes: bytesOf(draft),
          resend_on_unknown: options.resendOnUnknown || undefined,
          scheduled_at: draft.scheduledAt ?? undefined,
          priority: priority === 'normal' ? undefined : priority,
          lane: laneOf(newKey.accountId, priority),
          expires_in: options.expiresIn ?? undefined,
          raw: draft.raw ? slice(draft.raw) : undefined,
          attachments: unlessEmpty(draft.attachments)?.map((file) => ({
            ...file,
            id: newId(),
            content: slice(file.content),
          })),
        };
      }),
    );
    return [JSON.stringify(rows), blobs.length === 1 ? blobs[0] : Buffer.concat(blobs)];
  },

  bytes: ({ drafts }) =>
    drafts.reduce((sum, draft) => sum + bytesOf(draft) + fieldBytesOf(draft), 0),
};
