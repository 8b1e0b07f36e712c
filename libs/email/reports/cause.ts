import {
  BAD_ATTACHMENT,
  BAD_CONTENT,
  MAILBOX_FULL,
  NO_SUCH_MAILBOX,
  OTHER_CAUSE,
  SENDER,
  TOO_LARGE,
} from './cause-wordings.js';
import type { Bounce } from './report.js';
import { wordsOf } from './words.js';

/** Why mail was refused, as Resend's subType. `General` is a cause that it has no name for. */
export type Cause = Exclude<Bounce['subType'], 'Undetermined'>;

/** An SMTP refusal's code, and not a part of an address, a time or a size. */
export const REPLY_CODE =
  /(?<![\w.,/+=@-]|\d:)(?:4[25][0-5]|5[0-7]\d)(?=$|[\s:,;'"]|-(?!\d{3,9}(?![\d.])))(?! ?(?:bytes|seconds|minutes|hours|[km]b)\b)/im;
/** RFC 3463's class, subject and detail, and not a part of an IP address. */
export const STATUS_CODE = /(?<![\w.])[45]\.[0-7]\.\d{1,3}(?!\w|\.\d)/;
const STATUS_CODES = new RegExp(STATUS_CODE, 'g');

const BY_WORDING: [Cause, RegExp][] = [
  ['MailboxFull', MAILBOX_FULL],
  ['MessageTooLarge', TOO_LARGE],
  ['AttachmentRejected', BAD_ATTACHMENT],
  ['ContentRejected', BAD_CONTENT],
];

const BY_STATUS: [Cause, RegExp][] = [
  ['MailboxFull', /^.\.2\.2$/],
  ['MessageTooLarge', /^.\.(?:2\.3|3\.4)$/],
  ['ContentRejected', /^5\.6\./],
];

// Bad destination mailbox, and mailbox moved with no forwarding address. Exchange uses 5.1.10 for
// "recipient not found", and RFC 7505 for a domain that takes no mail.
const MAILBOX_STATUSES = ['5.1.1', '5.1.6', '5.1.10'];
/** Servers put these on all sorts of refusals, so the words decide. */
const VAGUE_STATUS = /^5\.(?:[0-35]\.0|1\.[23]|2\.1|[01]\.3\d\d)$/;
/** Exchange puts a code and a guess of its own before the reply that it was given. */
const EXCHANGE_GUESS = /^.{0,20}\b5\.\d\.3\d\d\b.{0,200}?->/s;

/** 4 if a text's first code calls the failure passing, and 5 if it calls it permanent. */
export const classOf = (text: string) => (REPLY_CODE.exec(text) ?? STATUS_CODE.exec(text))?.[0][0];

/**
 * The cause that an SMTP reply, a status code or a server's prose gives, if it gives one. Any other
 * cause outweighs a missing mailbox: a needless bounce costs little, while a wrong suppression
 * silently cuts a person off.
 */
export function causeIn(text: string): Cause | undefined {
  const words = wordsOf(text.replace(EXCHANGE_GUESS, ''));
  const statuses = (words.match(STATUS_CODES) ?? []).filter((status) => !VAGUE_STATUS.test(status));
  const named =
    BY_WORDING.find(([, wording]) => wording.test(words)) ??
    BY_STATUS.find(([, pattern]) => statuses.some((status) => pattern.test(status)));
  if (named) return named[0];

  const hasOtherStatus = statuses.some((status) => !MAILBOX_STATUSES.includes(status));
  if (hasOtherStatus || classOf(words) === '4' || OTHER_CAUSE.test(words)) return 'General';
  return statuses.length > 0 || NO_SUCH_MAILBOX.test(words) ? 'NoEmail' : undefined;
}

/** Whether a reply to RCPT says, beyond doubt, that the mailbox does not exist. */
export const saysNoSuchMailbox = (reply: string) =>
  reply.startsWith('5') && causeIn(reply) === 'NoEmail';

/** Whether a reply has the words for a missing mailbox, and not of the sender's. It may still be in doubt. */
export function mentionsMissingRecipient(reply: string): boolean {
  const words = wordsOf(reply);
  return NO_SUCH_MAILBOX.test(words) && !SENDER.test(words);
}

/** As SES and Resend do, this calls a failure Transient if another email might get through. */
export function bounceOf(cause: Cause | undefined, codes: string): Bounce {
  if (cause === 'NoEmail') return { type: 'Permanent', subType: cause };
  if (cause && cause !== 'General') return { type: 'Transient', subType: cause };
  const codeClass = classOf(codes);
  if (!codeClass) return { type: 'Undetermined', subType: cause ?? 'Undetermined' };
  return { type: codeClass === '4' ? 'Transient' : 'Permanent', subType: 'General' };
}
