import { encodeWord, encodeWords, foldLines, quoteString } from 'nodemailer/lib/mime-funcs';
import { decodeEncodedWords } from './encoded-words.js';
import type { Mailbox } from './mailbox.js';

const FOLD_AT = 66;
const WORD_LENGTH = 52;
const SECTION_LENGTH = 50;
const NAME = /^[!-9;-~]{1,76}$/;
const NOT_PRINTABLE_ASCII = /[^\t -~]/;
// A line holds 998 characters (RFC 5322) and folds only before a word.
const UNFOLDABLE = /(?:^|[^ \t])[ \t]{20}|(?:^|[ \t])[^ \t]{900}/;

// These come from the email's own fields. A second copy would change who it is from or how it reads.
const RESERVED = new Set([
  'from',
  'to',
  'cc',
  'bcc',
  'reply-to',
  'subject',
  'date',
  'message-id',
  'mime-version',
  'content-type',
  'content-transfer-encoding',
  'content-disposition',
  'content-length',
  'return-path',
]);

/** Why a sender may not add this header, if there is a reason. */
export function headerFault(name: string, value: string): string | undefined {
  if (!NAME.test(name)) return 'is not a valid header name';
  if (RESERVED.has(name.toLowerCase()))
    return 'is set from the fields of the email and cannot be replaced';
  if (/[\r\n]/.test(value)) return 'must not hold a line break';
  return undefined;
}

/** A header whose value is known to be safe as it stands. */
function header(name: string, value: string): string {
  // Never straight after the colon: some readers then keep the space as part of the value.
  return `${name}: ${value.length <= FOLD_AT ? value : foldLines(value, FOLD_AT)}\r\n`;
}

/** A sender's own header. ASCII stays as written, since programs read these: URLs, ids, JSON. */
export function customHeader(name: string, value: string): string {
  if (needsNoEncoding(value)) return header(name, value);
  // Words that the client has encoded would otherwise be encoded twice.
  const text = decodeEncodedWords(value);
  // Only the words that need it, so that the address in `Zoë <z@example.com>` stays an address.
  const inPart = encodeWords(text, 'B', WORD_LENGTH);
  return header(name, needsNoEncoding(inPart) && !text.includes('=?') ? inPart : encoded(text));
}

/** A header such as Content-Type. Parameters with no value are left out. */
export function headerWithParameters(
  name: string,
  value: string,
  parameters: Record<string, string | null | undefined>,
): string {
  const written = Object.entries(parameters).flatMap(([key, text]) =>
    text && /^[\w.-]{1,100}$/.test(key) ? parameter(key, text) : [],
  );
  return `${name}: ${[value, ...written].join(';\r\n ')}\r\n`;
}

/**
 * Plain ASCII stays in one piece, which every reader knows. The rest is RFC 2231, in sections that
 * are all encoded and that split no character, as some readers decode each by itself.
 */
function parameter(key: string, text: string): string[] {
  if (/^[\w.-]{1,255}$/.test(text)) return [`${key}=${text}`];
  if (/^[ !#-[\]-~]{1,255}$/.test(text) && !text.includes('=?')) return [`${key}="${text}"`];
  const sections: string[] = [];
  let section = "utf-8''";
  for (const character of text) {
    if (section.length > SECTION_LENGTH) {
      sections.push(section);
      section = '';
    }
    section += /[\w.-]/.test(character)
      ? character
      : Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
  }
  if (sections.length === 0) return [`${key}*=${section}`];
  return [...sections, section].map((each, index) => `${key}*${index}*=${each}`);
}

export const bracketed = (id: string) => `<${id.replace(/[^!-;=?-~]/g, '')}>`;

/** A header for people to read, which decodes to the same text even if it looks encoded. */
export function textHeader(name: string, text: string): string {
  return header(
    name,
    needsNoEncoding(text) && !/=\?|^\s|\s$|\s\s|\t/.test(text) ? text : encoded(text),
  );
}

export const dateHeader = (date: Date) =>
  header('Date', date.toUTCString().replace('GMT', '+0000'));

export function addressHeader(name: string, mailboxes: Mailbox[]): string {
  return mailboxes.length ? header(name, mailboxes.map(encodeMailbox).join(', ')) : '';
}

function encodeMailbox({ name, address }: Mailbox): string {
  if (!name) return address;
  if (/^\w+(?: \w+)*$/.test(name) && needsNoEncoding(name)) return `${name} <${address}>`;
  const quoted = quoteString(name);
  return `${needsNoEncoding(quoted) && !/=\?|\s\s/.test(name) ? quoted : encodedName(name)} <${address}>`;
}

/** Some readers put a space between two encoded words of a name, so a long one is split at its own. */
function encodedName(name: string): string {
  const whole = encoded(name);
  if (!whole.includes(' ') || /^ | $| {2}/.test(name)) return whole;
  // Every second piece is a run of plain words.
  const pieces = name.split(/(?:^| )(\w{1,60}(?: \w{1,60})*)(?: |$)/);
  return pieces
    .flatMap((piece, index) => (piece === '' ? [] : index % 2 ? piece : encoded(piece)))
    .join(' ');
}

const needsNoEncoding = (text: string) => !NOT_PRINTABLE_ASCII.test(text) && !UNFOLDABLE.test(text);

const encoded = (text: string) => encodeWord(text.replace(/[\r\n]+/g, ' '), 'B', WORD_LENGTH);
