import { isAscii } from 'node:buffer';
import { compose, needsSmtpUtf8, readMailbox } from '#email/mime';
import type { Content, LoadedEmail } from './sql/load-emails.js';

/** Message-ID and Date are the same on every attempt, so a receiver can drop a deliberate resend. */
export function messageFor(
  email: LoadedEmail,
  { raw, html, text, attachments }: Content,
  recipients: string[],
) {
  const mailboxes = (field: 'to' | 'cc' | 'replyTo') =>
    email[field].map((one) => readMailbox(field, one));
  const envelopeNeedsUtf8 = needsSmtpUtf8(email.envelopeFrom) || recipients.some(needsSmtpUtf8);
  if (raw) return { message: raw, needsUtf8: envelopeNeedsUtf8, is8Bit: !isAscii(raw) };

  const to = mailboxes('to');
  const cc = mailboxes('cc');
  const replyTo = mailboxes('replyTo');
  return {
    needsUtf8:
      envelopeNeedsUtf8 || [...to, ...cc, ...replyTo].some(({ address }) => needsSmtpUtf8(address)),
    message: compose({
      messageId: email.messageId,
      date: new Date(email.date * 1000),
      from: readMailbox('from', email.from),
      to,
      cc,
      replyTo,
      subject: email.subject,
      html,
      text,
      headers: email.headers ?? {},
      attachments,
    }),
  };
}
