const PERMANENT = /^5\d\d[ -](?:#?(\d\.\d{1,3}\.\d{1,3})\b)?/;
// RFC 3463: bad destination mailbox, and mailbox moved with no forwarding address. Exchange uses
// 5.1.10 for "recipient not found", and RFC 7505 for a domain that takes no mail.
const MAILBOX_CODES = ['5.1.1', '5.1.6', '5.1.10'];
const VAGUE_CODES = [undefined, '5.0.0', '5.1.0', '5.5.0'];

const WHO = '(?:user|mailbox|recipient|account|address)';
const MAILBOX_WORDS = new RegExp(
  `\\b(?:(?:no such|unknown) ${WHO}|${WHO} (?:is )?(?:unknown|not found|does not exist|doesn't exist))\\b`,
  'i',
);
const POLICY_WORDS =
  /\b(?:senders?|from address|policy|spam|block(?:ed|list)|blacklist(?:ed)?|reputation|relaying|denied|authenticat\w+|spf|dkim|dmarc)\b/i;

/**
 * Whether a reply to RCPT says that the mailbox does not exist. In doubt it does not: a needless
 * bounce costs little, while a wrong suppression silently cuts a person off.
 */
export function saysNoSuchMailbox(reply: string): boolean {
  const permanent = PERMANENT.exec(reply);
  if (!permanent) return false;
  // Replies quote the address, and spam@example.com says nothing about policy.
  const words = reply
    .split(/\s+/)
    .filter((word) => !/[@/]/.test(word))
    .join(' ');
  if (POLICY_WORDS.test(words)) return false;
  const code = permanent[1];
  if (code && MAILBOX_CODES.includes(code)) return true;
  return VAGUE_CODES.includes(code) && MAILBOX_WORDS.test(words);
}
