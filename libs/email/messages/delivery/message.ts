import { isAscii } from 'node:buffer';
import { compose, needsSmtpUtf8, readMailbox } from '#email/mime';
import type { Sql } from '#platform/database';
import { messageOf } from '#platform/errors';
import { loadContent, type Content, type LoadedEmail } from './sql/load-emails.js';

/**
 * Gives a reason instead when there is no message to send. Large content is loaded here, so that it is
 * not held as well while a relay takes the message.
 */
export async function buildMessage(
  sql: Sql,
  email: LoadedEmail,
  recipients: string[],
  is7BitOnly = false,
) {
  const content = email.content ?? (await loadContent(sql, email.id));
  try {
    return messageFor(email, content, recipients, is7BitOnly);
  } catch (error) {
    return `The message could not be built: ${messageOf(error)}`;
  }
}

/** Message-ID and Date are the same on every attempt, so a receiver can drop a deliberate resend. */
function messageFor(
  email: LoadedEmail,
  { raw, html, text, attachments }: Content,
  recipients: string[],
  is7BitOnly: boolean,
) {
  const mailboxes = (field: 'to' | 'cc' | 'replyTo') =>
    email[field].map((one) => readMailbox(field, one));
  const envelopeNeedsUtf8 = needsSmtpUtf8(email.envelopeFrom) || recipients.some(needsSmtpUtf8);
  if (raw) return { message: raw, needsUtf8: envelopeNeedsUtf8, is8Bit: !isAscii(raw) };

  const to = mailboxes('to');
  const cc = mailboxes('cc');
  const replyTo = mailboxes('replyTo');
  const message = compose({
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
    is7BitOnly,
  });
  // An enclosed message goes unencoded.
  const is8Bit = attachments.length > 0 && !isAscii(message);
  return {
    message,
    needsUtf8:
      envelopeNeedsUtf8 || [...to, ...cc, ...replyTo].some(({ address }) => needsSmtpUtf8(address)),
    is8Bit,
    has7BitForm: is8Bit && !is7BitOnly,
  };
}
