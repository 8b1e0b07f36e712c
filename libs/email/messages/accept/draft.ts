import {
  decodeEncodedWords,
  formatMailbox,
  readMailbox,
  readMailboxes,
  type Attachment,
  type Mailbox,
} from '#email/mime';
import { invalid } from '#platform/errors';
import { newId } from '#platform/ids';
import { validated } from '#platform/validation';
import type { Email } from '../email.entity.js';
import type { Priority } from '../priority.js';
import { isGiven, readHeaders, readTags } from './fields.js';
import { MAX_TEXT_BYTES } from './limits.js';
import { readSchedule } from './schedule.js';
import { SendEmailDto } from './send-email.dto.js';
import type { SendOptions } from './send-options.js';

/** A checked email, ready to be stored. */
export type Draft = Pick<
  Email,
  | 'id'
  | 'messageId'
  | 'envelopeFrom'
  | 'envelopeTo'
  | 'from'
  | 'to'
  | 'cc'
  | 'bcc'
  | 'replyTo'
  | 'subject'
  | 'html'
  | 'text'
  | 'headers'
  | 'tags'
  | 'templateId'
  | 'raw'
  | 'scheduledAt'
> & {
  attachments: Attachment[];
  /** From `Sendonce-Priority` among the email's own `headers`. */
  ownPriority: Priority | undefined;
  hasListUnsubscribe: boolean;
};

export const priorityOf = (draft: Draft, options: SendOptions): Priority =>
  draft.ownPriority ??
  options.priority ??
  (draft.scheduledAt || draft.hasListUnsubscribe ? 'bulk' : 'normal');

/** Everything in an email that can be checked without waiting: all but templates and attachments. */
export function draftFrom(input: unknown, path = ''): Draft {
  const dto = validated(SendEmailDto, input, path);
  const at = (field: string) => (path ? `${path}.${field}` : field);
  const refusal = (field: string, fault: string) => invalid(at(field), `${at(field)} ${fault}`);

  if (isGiven(dto.topic_id)) throw refusal('topic_id', 'is not supported: there are no topics');
  const subject = decodeEncodedWords(dto.subject);
  if (/[\r\n]/.test(subject)) throw refusal('subject', 'must not hold a line break');
  if (!dto.html && !dto.text) {
    const message = `Missing \`${at('html')}\` or \`${at('text')}\` field`;
    throw invalid(at('html'), message, 'missing_required_field');
  }
  if (isTooLarge(dto.html ?? '', dto.text ?? '')) {
    throw refusal('html', 'and text must not be larger than 10 MB together');
  }
  const from = readMailbox(at('from'), dto.from);
  const to = readMailboxes(at('to'), dto.to);
  if (to.length === 0) throw refusal('to', 'must name a recipient');
  const cc = readMailboxes(at('cc'), dto.cc);
  const bcc = readMailboxes(at('bcc'), dto.bcc);
  const replyTo = readMailboxes(at('reply_to'), dto.reply_to);
  const own = readHeaders(at('headers'), dto.headers);
  if (own?.replyTo && replyTo.length > 0) throw refusal('reply_to', 'is also given as a header');
  const id = newId();
  return {
    id,
    messageId: own?.messageId ?? messageIdFor(id, from),
    envelopeFrom: (own?.returnPath ?? from).address,
    envelopeTo: distinct([...to, ...cc, ...bcc]),
    from: formatMailbox(from),
    to: to.map(formatMailbox),
    cc: cc.map(formatMailbox),
    bcc: bcc.map(formatMailbox),
    replyTo: (own?.replyTo ?? replyTo).map(formatMailbox),
    subject,
    html: dto.html ?? null,
    text: dto.text ?? null,
    headers: own?.headers ?? null,
    tags: isGiven(dto.tags) ? readTags(at('tags'), dto.tags) : null,
    templateId: null,
    raw: null,
    scheduledAt: isGiven(dto.scheduled_at)
      ? readSchedule(at('scheduled_at'), dto.scheduled_at)
      : null,
    attachments: [],
    ownPriority: own?.priority,
    hasListUnsubscribe: own?.hasListUnsubscribe ?? false,
  };
}

export const messageIdFor = (id: string, { address }: Mailbox) =>
  `<${id}${address.slice(address.lastIndexOf('@'))}>`;

/** Each address once, as first spelled: Ann@ and ann@ are one person, who should get one copy. */
export function distinct(mailboxes: Mailbox[]): string[] {
  const addresses = new Map<string, string>();
  for (const { address } of mailboxes) {
    const key = address.toLowerCase();
    if (!addresses.has(key)) addresses.set(key, address);
  }
  return [...addresses.values()];
}

// A character is three bytes at most, so ordinary emails are never measured.
const isTooLarge = (html: string, text: string) =>
  (html.length + text.length) * 3 > MAX_TEXT_BYTES &&
  Buffer.byteLength(html) + Buffer.byteLength(text) > MAX_TEXT_BYTES;
