import { invalid, newId, validated } from '#common';
import { formatMailbox, readMailbox, readMailboxes, type Attachment } from '#mime';
import type { Email } from '../email.entity.js';
import { SendEmailDto } from './send-email.dto.js';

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
  | 'raw'
  | 'scheduledAt'
> & { attachments: Attachment[] };

export function draftFrom(input: unknown, path = ''): Draft {
  const dto = validated(SendEmailDto, input, path);
  const at = (field: string) => (path ? `${path}.${field}` : field);
  if (!dto.html && !dto.text) {
    throw invalid(
      at('html'),
      `Missing \`${at('html')}\` or \`${at('text')}\` field`,
      'missing_required_field',
    );
  }
  const from = readMailbox(at('from'), dto.from);
  const to = readMailboxes(at('to'), dto.to);
  if (to.length === 0) throw invalid(at('to'), `${at('to')} must name a recipient`);
  const cc = readMailboxes(at('cc'), dto.cc);
  const bcc = readMailboxes(at('bcc'), dto.bcc);
  const id = newId();
  return {
    id,
    messageId: `<${id}${from.address.slice(from.address.lastIndexOf('@'))}>`,
    envelopeFrom: from.address,
    envelopeTo: [...new Set([...to, ...cc, ...bcc].map(({ address }) => address))],
    from: formatMailbox(from),
    to: to.map(formatMailbox),
    cc: cc.map(formatMailbox),
    bcc: bcc.map(formatMailbox),
    replyTo: readMailboxes(at('reply_to'), dto.reply_to).map(formatMailbox),
    subject: dto.subject,
    html: dto.html ?? null,
    text: dto.text ?? null,
    headers: null,
    tags: null,
    raw: null,
    scheduledAt: null,
    attachments: [],
  };
}
