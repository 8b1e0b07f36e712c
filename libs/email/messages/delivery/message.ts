import { isAscii } from 'node:buffer';
import { composeFor, needsSmtpUtf8, readMailbox } from '#email/mime';
import type { Sql } from '#platform/database';
import { messageOf } from '#platform/errors';
import { loadContent, type LoadedEmail } from './sql/load-emails.js';

interface Building {
  accountId: string;
  recipients: string[];
  is7BitOnly?: boolean;
  isAbandoned: () => boolean;
}

const notBuilt = (reason: string) => `The message could not be built: ${reason}`;

/**
 * Gives a reason instead when there is no message to send, and undefined if it was abandoned meanwhile.
 * Large content is loaded here, so that it is not held as well while a relay takes the message.
 * Message-ID and Date are the same on every attempt, so a receiver can drop a deliberate resend.
 */
export async function buildMessage(
  sql: Sql,
  email: LoadedEmail,
  { accountId, recipients, is7BitOnly = false, isAbandoned }: Building,
) {
  const content = email.content ?? (await loadContent(sql, email.id, isAbandoned));
  if (!content) return undefined;
  const { raw, html, text, attachments } = content;
  const envelopeNeedsUtf8 = needsSmtpUtf8(email.envelopeFrom) || recipients.some(needsSmtpUtf8);
  if (raw) return { message: raw, needsUtf8: envelopeNeedsUtf8, is8Bit: !isAscii(raw) };

  const mailboxes = mailboxesOf(email);
  if (typeof mailboxes === 'string') return notBuilt(mailboxes);
  const { from, to, cc, replyTo } = mailboxes;
  const parts = {
    messageId: email.messageId,
    date: new Date(email.date * 1000),
    from,
    to,
    cc,
    replyTo,
    subject: email.subject,
    html,
    text,
    headers: email.headers ?? {},
    attachments,
    is7BitOnly,
  };
  const message = await composeFor(accountId, parts, isAbandoned);
  if (message === undefined) return undefined;
  if (typeof message === 'string') return notBuilt(message);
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

function mailboxesOf(email: LoadedEmail) {
  const all = (field: 'to' | 'cc' | 'replyTo') =>
    email[field].map((one) => readMailbox(field, one));
  try {
    const from = readMailbox('from', email.from);
    return { from, to: all('to'), cc: all('cc'), replyTo: all('replyTo') };
  } catch (error) {
    return messageOf(error);
  }
}
