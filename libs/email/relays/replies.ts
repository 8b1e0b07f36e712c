import { mentionsMissingRecipient } from '#email/reports';
import type { Step } from './relay.js';

/** What a refusal says that it is about. Wordings are only hints: most of the world's are `unclear`. */
export type Blame =
  | 'recipient'
  | 'message'
  /** It calls the message spam or the like, as a relay may also do to all mail. */
  | 'content'
  | 'sender'
  | 'relay'
  /** The mail is coming too fast. */
  | 'rate'
  /** One transaction cannot have so many recipients. */
  | 'recipient_count'
  | 'unclear';

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'iu');

const ENHANCED_CODE = /^\d{3}[ -]#?\d\.(\d{1,3}\.\d{1,3})\b/;

/** A reply that speaks of these is about us, whatever else it says of a message or a mailbox. */
const ABOUT_US =
  /\b(?:sending|sender|your (?:account|ip|domain|server)|this account|reputation|complaints)\b/i;

const PERIOD = String.raw`\b(?:hour|hourly|day|daily|today|month|monthly|minute)\b`;

/** The first that matches decides. Each is tried on a reply less its addresses and links. */
const WORDINGS: [Blame, Pick<RegExp, 'test'>][] = [
  ['sender', anyOf(`too many recipients.{0,40}${PERIOD}`, 'sent to too many')],
  [
    'recipient_count',
    anyOf(
      'too many recipients(?! from)',
      'recipient count exceeds',
      'max(?:imum)? (?:number of )?recipients',
      'recipients? limit (?:per message )?exceeded',
    ),
  ],
  [
    'relay',
    anyOf(
      '(?:daily|monthly|hourly|sending|submission).{0,30}(?:quota|limit)',
      `(?:exceeded|limit|quota|maximum|too many).{0,60}\\b(?:per|an?|this|each) ${PERIOD}`,
      'sending (?:is |has been )?(?:paused|suspended|disabled)',
      'your account (?:is|has been|was) ',
      'credits exceeded',
      'relay(?:ing)? (?:access |is )?(?:denied|not permitted|not allowed)',
      'unable to relay',
      'client host.{0,40}(?:rejected|blocked)',
      '^554 access denied',
    ),
  ],
  [
    'rate',
    anyOf(
      'throttl',
      'rate.?limit',
      'sending rate',
      'slow down',
      'too (?:fast|much mail)',
      'too many (?:messages|emails|connections|recipients from)',
      'concurrent connections',
    ),
  ],
  [
    'sender',
    anyOf(
      'sender (?:address |domain )?(?:is |was )?(?:rejected|not allowed|denied|verify failed)',
      '(?:address|domain|identity|sender) is not verified',
      'verified sender',
      'sender signature',
      'send.?as.?denied',
      'permissions? to send as',
    ),
  ],
  ['recipient', { test: mentionsMissingRecipient }],
  ['recipient', anyOf('mailbox (?:is )?(?:full|over quota)')],
  [
    'message',
    anyOf(
      '(?:message|mail|file|header).{0,20}too (?:big|large|long)',
      'size (?:limit|exceeds)',
      'virus',
      'malware',
      'illegal (?:file|attachment|address)',
      'duplicate header',
    ),
  ],
  [
    'content',
    anyOf(
      'message.{0,40}(?:spam|content|phishing)',
      '(?:spam|content).{0,20}(?:message|rejected)',
      'like spam',
    ),
  ],
];

/** Replies quote addresses, and spam@example.com says nothing about spam. */
export const withoutAddresses = (reply: string) =>
  reply
    .slice(0, 1000)
    .split(/\s+/)
    .filter((word) => !/@|:\/\//.test(word))
    .join(' ');

/** A demand that we log in, or a refusal of our login. It is never a final word on the mail. */
export const isAboutLogin = (reply: string) => /^53[0458]/.test(reply);

export const isPermanent = (reply: string) => reply.startsWith('5') && !isAboutLogin(reply);

/**
 * Only `recipient` and `message` are believed with no further evidence, so they are given sparingly. A
 * mailbox's status code is not enough, since some relays put it on their own limits.
 */
export function blameOf(reply: string, step: Step): Blame {
  // After MAIL the demand may be for one address alone.
  if (isAboutLogin(reply)) return step === 'mail' ? 'relay' : 'unclear';
  // RFC 3463's subject and detail, without the class.
  const code = ENHANCED_CODE.exec(reply)?.[1] ?? '';
  const words = withoutAddresses(reply);
  const isAboutUs = ABOUT_US.test(words);
  // Such as "4.2.1 The user is receiving mail too fast". If that is wrong, it only costs a retry.
  if (step === 'rcpt' && reply.startsWith('4') && code.startsWith('2.') && !isAboutUs)
    return 'recipient';

  const blame =
    WORDINGS.find(([, pattern]) => pattern.test(words))?.[0] ?? blameOfCodes(reply, code, step);
  switch (blame) {
    case 'rate':
      return isPermanent(reply) ? 'relay' : blame;
    case 'recipient':
      if (step === 'mail') return 'sender';
      return step === 'rcpt' && !isAboutUs ? blame : 'unclear';
    case 'message':
    case 'content':
      return isPermanent(reply) && !isAboutUs ? blame : 'unclear';
    default:
      return blame;
  }
}

function blameOfCodes(reply: string, enhancedCode: string, step: Step): Blame {
  if (reply.startsWith('421')) return 'rate';
  if (enhancedCode === '5.3' && step !== 'mail') return 'recipient_count';
  if (enhancedCode === '1.7' || enhancedCode === '1.8') return 'sender';
  return enhancedCode === '3.4' || enhancedCode.startsWith('6.') ? 'message' : 'unclear';
}

/** The same for two replies that differ only in whom or what they name. */
export function wordingOf(reply: string): string {
  const [codes = ''] = /^\d{3}(?:[ -]#?\d\.\d+\.\d+)?/.exec(reply) ?? [];
  // Queue ids, counts and times have digits, and host names have dots.
  const words = withoutAddresses(reply.slice(codes.length))
    .replace(/[\w.:-]+/g, (token) => (/\d|\w\.\w/.test(token) ? '' : token))
    .toLowerCase()
    .match(/[\p{L}\p{M}]+/gu);
  return [codes.replace('-', ' '), ...(words ?? []).slice(0, 6)].join(' ');
}

const RELAY_MESSAGE_ID = [
  /\bqueued as <?([^\s<>]+)/i,
  /\bid=(\S+)/,
  /^250 (?:\d\.\d\.\d )?ok:? +<([^\s<>]+)>/i,
  /^250 (?:\d\.\d\.\d )?ok:? +(?:\d+ +)?(?=\S*\d)([\w.-]{8,})/i,
];

/** The forms of Postfix and its like, Exim, Microsoft, and SES and Google. */
export const relayMessageIdIn = (reply: string) =>
  RELAY_MESSAGE_ID.map((form) => form.exec(reply)?.[1])
    .find(Boolean)
    ?.slice(0, 255);
