import { causeIn, REPLY_CODE, STATUS_CODE, type Cause } from '../cause.js';
import { MAX_RECIPIENTS } from '../make-report.js';
import { addressesIn } from './fields.js';

const MAX_PASSAGE_LENGTH = 4000;
const MAX_REPLY_LINES = 12;

/** A line that starts with an address, after a bullet, a label or the command that named it. */
const STARTS_WITH_ADDRESS =
  /^[\s*>"'<[|-]{0,20}(?:(?:rcpt to|(?:failed )?(?:recipient|address)|5\d\d(?: [\d.]{5,7})?):? {0,9}<?)?[^\s@:<]{1,128}@/i;
const STARTS_NEW_EXCHANGE = /^\s*(?:$|>>>|<<<|[-=*]{3}|[45]\d\d[ -])/;
const IS_CONTINUED = /\b[45]\d\d-/;
const REFUSED_AT_MAIL = /(?:after|>>>|reply\s+to)\s+mail\s+from|\[mail_from\]|sender was rejected/i;
// The last is how Sendmail sums up a refusal that came after RCPT.
const REFUSED_AT_DATA =
  /(?:after|reply\s+to)\s+(?:end\s+of\s+)?data|after I sent the message|^554 5\.0\.0 Service unavailable/im;
const STOCK_PHRASE = /unknown\s+user|user\s+unknown/i;
/** The word after a code, or after "user" and the like, without the marks around it. */
const SUBJECT_OF_REPLY =
  /(?<=(?:\d|\buser|\bmailbox|\baccount) )[<"']?([^\s<>"']{0,320}[^\s<>"'.:])[>"']?(?:\.{3})?/gi;

/** The addresses that a notice lists, each at the start of a line. */
export function listedIn(notice: string): string[] {
  const listed = notice
    .split('\n')
    .filter((line) => STARTS_WITH_ADDRESS.test(line))
    .flatMap((line) => addressesIn(line).slice(0, 1));
  return [...new Set(listed)].slice(0, MAX_RECIPIENTS);
}

/** What a notice says of each recipient: a line is about whoever was named last. */
export function passagesIn(notice: string, recipients: string[]): Map<string, string> {
  const passages = new Map(recipients.map((address) => [address, '']));
  let current: string | undefined;
  for (const line of notice.split('\n')) {
    current = addressesIn(line).find((address) => passages.has(address)) ?? current;
    const before = current && passages.get(current);
    if (current && before !== undefined && before.length < MAX_PASSAGE_LENGTH)
      passages.set(current, `${before}${line}\n`);
  }
  return passages;
}

/**
 * The first refusal that a passage quotes. What follows it is advice, or the reporter's own summary:
 * Sendmail, for one, adds "User unknown" to every refused recipient.
 */
export function replyIn(passage: string): string | undefined {
  const status = STATUS_CODE.exec(passage);
  // With no reply code, a status often follows the words that it sums up.
  const start =
    REPLY_CODE.exec(passage)?.index ?? (status && passage.lastIndexOf('\n', status.index) + 1);
  if (start === null) return undefined;
  const lines = passage.slice(start).split('\n', MAX_REPLY_LINES);
  const end = lines.findIndex(
    (line, at) =>
      at > 0 && STARTS_NEW_EXCHANGE.test(line) && !IS_CONTINUED.test(lines[at - 1] ?? ''),
  );
  return lines.slice(0, end === -1 ? undefined : end).join('\n');
}

/** Reads "550 <ann@example.com> not found" and "user ann not found" as "recipient not found". */
const unnamed = (reply: string, recipient: string) =>
  reply.replace(SUBJECT_OF_REPLY, (whole, name: string, at: number) => {
    // After a code, a word that is also a local part is more likely just the word.
    const isAfterCode = /\d/.test(reply.charAt(at - 2));
    const names = isAfterCode ? [recipient] : [recipient, recipient.split('@', 1)[0]];
    return names.includes(name.toLowerCase()) ? 'recipient' : whole;
  });

/**
 * The receiving server's reply counts before the reporter's prose around it. `said` is that reply, if
 * the report gives it apart.
 */
export function causeInPassage(passage: string, recipient = '', said = ''): Cause | undefined {
  const reply = replyIn(passage) ?? passage;
  const cause = causeIn(unnamed(said, recipient)) ?? causeIn(unnamed(reply, recipient));
  if (cause !== 'NoEmail') return cause;
  // A server that took the recipient and then calls them unknown is often applying their own filter.
  const mayBeFiltered =
    REFUSED_AT_DATA.test(passage) && STOCK_PHRASE.test(reply) && !reply.includes('5.1.1');
  return mayBeFiltered || REFUSED_AT_MAIL.test(passage) ? 'General' : cause;
}
