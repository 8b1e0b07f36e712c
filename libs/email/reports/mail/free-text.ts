import { decodeWords } from 'postal-mime';
import { bounceOf, causeIn, classOf, REPLY_CODE } from '../cause.js';
import { MAX_RECIPIENTS, type Finding } from '../make-report.js';
import type { ReportKind } from '../report.js';
import { wordsOf } from '../words.js';
import { addressesIn, fieldValue, type Field } from './fields.js';
import {
  AUTO_REPLY,
  COMPLAINT,
  DAEMON,
  DELAYED,
  FAILED,
  GIVEN_UP,
  MAIL_SYSTEM,
  REPLY,
  SUCCEEDED,
  WARNING,
} from './notice-wordings.js';
import type { Mail } from './parts.js';
import { causeInPassage, listedIn, passagesIn, replyIn } from './passages.js';
import type { Sections } from './sections.js';

const MAX_HEADER_LENGTH = 1000;
const AUTO_REPLY_HEADERS = ['x-autoreply', 'x-autorespond'];

/** The findings in a notice that was written only for people. `senders` are the email's own addresses, its return path first. */
export function readFreeText(mail: Mail, sections: Sections, senders: string[]): Finding[] {
  const { notice, original } = sections;
  const kind = kindOf(mail, sections);
  if (!kind) return [];
  if (kind === 'complained')
    return [{ kind, recipients: addressesIn(fieldValue(original, 'x-hmxmroriginalrecipient')) }];

  const withoutSenders = (addresses: string[]) => {
    const others = addresses.filter((address) => !senders.includes(address));
    // Unless the email was sent to its own sender.
    return others.length > 0 ? others : addresses.filter((address) => address !== senders[0]);
  };
  const failed = addressesIn(mail.header('x-failed-recipients')).slice(0, MAX_RECIPIENTS);
  const listed = failed.length > 0 ? failed : withoutSenders(listedIn(notice));
  const about = (recipients: string[], ...passages: string[]): Finding => {
    // A server's reply counts before prose, wherever it stands.
    const ranked = [...passages.filter(replyIn), ...passages].filter(Boolean);
    const [best = ''] = ranked;
    const diagnostic = replyIn(best) ?? best;
    if (kind !== 'bounced') return { kind, recipients, diagnostic };
    const cause = ranked.map((passage) => causeInPassage(passage, recipients[0])).find(Boolean);
    return { kind, recipients, diagnostic, bounce: bounceOf(cause, diagnostic) };
  };

  if (listed.length === 0) {
    const named = withoutSenders(addressesIn(notice)).filter((address) => !isRole(address));
    return [about(named.length === 1 ? named : [], notice)];
  }
  // With one recipient, the cause may also come before their address.
  const shared = listed.length === 1 ? [notice] : [];
  return [...passagesIn(notice, listed)].map(([address, passage]) =>
    about([address], passage, ...shared),
  );
}

/** Whether a person or their auto-responder wrote it, whatever its text may say of failures. */
export function isReply(mail: Mail, { notice, original }: Sections): boolean {
  const subject = ownSubject(mail, fieldValue(original, 'subject'));
  const isMarked = AUTO_REPLY.test(subject) || AUTO_REPLY_HEADERS.some((name) => mail.header(name));
  const isReceipt = /disposition-notification/i.test(mail.header('content-type'));
  // Sieve's `reject`, and so Dovecot with a full mailbox, bounces in the form of a read receipt.
  if (isFromMailSystem(mail))
    return isMarked ? !quotesRefusal(notice) : isReceipt && !FAILED.test(wordsOf(notice));
  // Bounces have this header too, but they return the email or say what they are.
  const isAutomatic =
    /^auto-replied/i.test(mail.header('auto-submitted')) &&
    !tellsOfTrouble(subject) &&
    !fieldValue(original, 'message-id');
  const isFromRecipient = namesRecipient(mail.header('from'), original);
  return isMarked || isReceipt || isAutomatic || isFromRecipient || REPLY.test(subject);
}

function namesRecipient(text: string, original: Field[]): boolean {
  const recipients = new Set(
    addressesIn(`${fieldValue(original, 'to')} ${fieldValue(original, 'cc')}`),
  );
  return addressesIn(text).some((address) => recipients.has(address));
}

const withoutDomain = (address: string) => address.replace(/@\S*/g, '');
const isRole = (address: string) => MAIL_SYSTEM.test(withoutDomain(address));
const nameOfSender = (mail: Mail) => withoutDomain(mail.header('from').slice(0, MAX_HEADER_LENGTH));

export const isFromMailSystem = (mail: Mail) =>
  mail.header('x-failed-recipients') !== '' ||
  /^$|<>/.test(mail.header('from')) ||
  MAIL_SYSTEM.test(nameOfSender(mail));

const quotesRefusal = (notice: string) =>
  REPLY_CODE.test(notice) && causeIn(replyIn(notice) ?? '') !== undefined;

const tellsOfTrouble = (words: string) =>
  FAILED.test(words) || DELAYED.test(words) || WARNING.test(words);

/** Anyone may write "could not be delivered", so no one sign makes a report. It takes two. */
function kindOf(mail: Mail, { notice, original }: Sections): ReportKind | undefined {
  const subject = ownSubject(mail, fieldValue(original, 'subject'));
  const words = wordsOf(notice);
  const hasOriginal = original.length > 0;
  if (COMPLAINT.test(subject) && hasOriginal && !FAILED.test(words)) return 'complained';

  const hasSubject = tellsOfTrouble(subject);
  const hasWords = tellsOfTrouble(words);
  const isFromSystem = isFromMailSystem(mail);
  if (!hasSubject && !hasWords && (SUCCEEDED.test(subject) || SUCCEEDED.test(words)))
    return isFromSystem ? 'relayed' : undefined;

  const hasRefusal = quotesRefusal(notice);
  const returnsEmail = fieldValue(original, 'message-id') !== '';
  const isFromDaemon = DAEMON.test(nameOfSender(mail));
  // These hold even in a language that has no wordings here.
  const hasFormOfReport = notice.includes('@') && (hasRefusal || returnsEmail || isFromDaemon);
  const isFromGateway = hasRefusal || returnsEmail || namesRecipient(notice, original);
  const isReport = isFromSystem
    ? hasSubject || hasFormOfReport || (hasWords && (hasOriginal || notice.includes('@')))
    : (hasSubject && (hasWords || hasFormOfReport)) || (FAILED.test(words) && isFromGateway);
  if (!isReport) return undefined;
  const isDelay =
    DELAYED.test(subject) ||
    (DELAYED.test(words) && classOf(notice) !== '5') ||
    (WARNING.test(subject) && causeIn(notice) !== 'NoEmail');
  return isDelay && !GIVEN_UP.test(words) ? 'delayed' : 'bounced';
}

/** Most reports and auto-replies repeat the email's subject, after words of their own and a colon. */
function ownSubject(mail: Mail, originalSubject: string): string {
  const decoded = (subject: string) => decodeWords(subject.slice(0, MAX_HEADER_LENGTH));
  const subject = decoded(mail.header('subject')).replace(decoded(originalSubject), '');
  return wordsOf(subject.split(/[:：]/, 1)[0] ?? '');
}
