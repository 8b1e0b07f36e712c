import type { Step } from './relay.js';

/** What a refusal says that it is about. Wordings are only hints: most of the world's are `unclear`. */
export type Blame =
  | 'recipient'
  | 'message'
  /** It speaks of spam or the like, as refusals of a whole account also do. */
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
const WHO = '(?:user|mailbox|recipient|account|address)';

export const NO_SUCH_MAILBOX = anyOf(
  `\\b(?:no such|unknown) ${WHO}\\b`,
  `\\b${WHO} (?:is )?(?:unknown|not found|does not exist|doesn't exist)\\b`,
  '(?:benutzer|empfänger|postfach) (?:ist )?(?:unbekannt|existiert nicht|nicht gefunden)',
  '(?:utilisateur|destinataire|boîte) inconnue?',
  '(?:usuario|usuário|destinatario|destinatário|utente) (?:desconocido|desconhecido|sconosciuto)',
);

const PERIOD = String.raw`\b(?:hour|hourly|day|daily|today|month|monthly|minute)\b`;

/** The first that matches decides. Each is tried on a reply less its addresses and links. */
const WORDINGS: [Blame, RegExp][] = [
  ['sender', anyOf(`too many recipients.{0,40}${PERIOD}`, 'sent to too many')],
  [
    'recipient_count',
    anyOf(
      'too many recipients',
      'recipient count exceeds',
      'max(?:imum)? (?:number of )?recipients',
      'recipients? limit (?:per message )?exceeded',
    ),
  ],
  [
    'relay',
    anyOf(
      '(?:daily|monthly|hourly|sending|submission).{0,30}(?:quota|limit)',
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
      'too many (?:messages|emails|connections)',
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
  ['recipient', anyOf(NO_SUCH_MAILBOX.source, 'mailbox (?:is )?full', 'illegal address')],
  [
    'message',
    anyOf(
      '(?:message|mail|file|header).{0,20}too (?:big|large|long)',
      'size (?:limit|exceeds)',
      'virus',
      'malware',
      'illegal (?:file|attachment)',
      'duplicate header',
    ),
  ],
  ['content', anyOf(String.raw`\bspam\b`, String.raw`\bcontent\b`, 'phishing')],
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

/** `recipient` is the one that a reply to RCPT answers. */
export function blameOf(reply: string, step: Step, recipient?: string): Blame {
  // After MAIL the demand may be for one address alone.
  if (isAboutLogin(reply)) return step === 'mail' ? 'relay' : 'unclear';
  // RFC 3463's subject and detail, without the class.
  const code = ENHANCED_CODE.exec(reply)?.[1] ?? '';
  const words = withoutAddresses(reply);
  const [worded] = WORDINGS.find(([, pattern]) => pattern.test(words)) ?? [];

  // "4.2.1 The user is receiving mail at a rate…" is a limit on one mailbox.
  if (step === 'rcpt' && /^2\.[1-4]$/.test(code) && worded !== 'sender') return 'recipient';
  if (worded === 'rate' && isPermanent(reply)) return 'relay';
  if (worded === 'recipient' && step === 'mail') return 'sender';
  if (worded) return worded;

  if (reply.startsWith('421')) return 'rate';
  if (code === '5.3' && step !== 'mail') return 'recipient_count';
  if (code === '1.7' || code === '1.8') return 'sender';
  if (code === '3.4' || code.startsWith('6.')) return 'message';
  // Some relays give their limits a mailbox's code, so the code alone is not believed.
  const quotesRecipient = !!recipient && reply.toLowerCase().includes(recipient.toLowerCase());
  return /^1\.([1236]|10)$/.test(code) && quotesRecipient ? 'recipient' : 'unclear';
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
