import { NO_SUCH_MAILBOX, withoutAddresses } from '#email/relays';

const PERMANENT = /^5\d\d[ -](?:#?(\d\.\d{1,3}\.\d{1,3})\b)?/;
// RFC 3463: bad destination mailbox, and mailbox moved with no forwarding address. Exchange uses
// 5.1.10 for "recipient not found", and RFC 7505 for a domain that takes no mail.
const MAILBOX_CODES = ['5.1.1', '5.1.6', '5.1.10'];
const VAGUE_CODES = [undefined, '5.0.0', '5.1.0', '5.5.0'];

const POLICY_WORDS =
  /\b(?:senders?|from address|policy|spam|block(?:ed|list)|blacklist(?:ed)?|reputation|relaying|denied|authenticat\w+|spf|dkim|dmarc)\b/i;

/**
 * Whether a reply to RCPT says that the mailbox does not exist. In doubt it does not: a needless
 * bounce costs little, while a wrong suppression silently cuts a person off.
 */
export function saysNoSuchMailbox(reply: string): boolean {
  const permanent = PERMANENT.exec(reply);
  if (!permanent) return false;
  const words = withoutAddresses(reply);
  if (POLICY_WORDS.test(words)) return false;
  const code = permanent[1];
  if (code && MAILBOX_CODES.includes(code)) return true;
  return VAGUE_CODES.includes(code) && NO_SUCH_MAILBOX.test(words);
}
