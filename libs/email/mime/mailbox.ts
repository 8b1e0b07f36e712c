import { domainToASCII } from 'node:url';
import { decodeEncodedWords, unfoldEncodedWords } from './encoded-words.js';

export interface Mailbox {
  name: string;
  address: string;
}

const MAX_TEXT = 900;
// RFC 5321 section 4.5.3.1, in bytes.
const MAX_ADDRESS = 254;
const MAX_LOCAL_PART = 64;

const ATOM = "(?:[\\w!#$%&'*+/=?^`{|}~-]|[^\\p{ASCII}\\p{C}\\p{Z}])+";
// Angle brackets are legal between quotes, but no SMTP client can put them in an envelope.
const QUOTED = '"(?:[ !#-;=?-\\[\\]-~]|\\\\["\\\\])+"';
const LOCAL_PART = new RegExp(`^(?:${ATOM}(?:\\.${ATOM})*|${QUOTED})$`, 'u');
const LABEL = '[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?';
const DOMAIN = new RegExp(`^(?:${LABEL}\\.)+(?!\\d+$)${LABEL}$`);
const QUOTED_NAME = /^"((?:[^"\\]|\\.)*)"$/su;
const NOT_ASCII = /\P{ASCII}/u;

/**
 * Reads `ann@example.com` or `Ann <ann@example.com>`. Address list parsers forgive too much for
 * this: they find some mailbox in almost any text, and it may not be the one that was meant.
 */
export function parseMailbox(text: string): Mailbox | undefined {
  if (text.length > MAX_TEXT) return undefined;
  const trimmed = text.trim();
  const open = trimmed.endsWith('>') ? trimmed.lastIndexOf('<') : -1;
  const name = open > 0 ? parseName(trimmed.slice(0, open).trim()) : '';
  const address = parseAddress(open < 0 ? trimmed : trimmed.slice(open + 1, -1).trim());
  if (name === undefined || address === undefined) return undefined;
  // It is stored formatted, and must still be short enough to be read back.
  return name && formatMailbox({ name, address }).length > MAX_TEXT ? undefined : { name, address };
}

/** The text that `parseMailbox` reads back as this mailbox. */
export function formatMailbox({ name, address }: Mailbox): string {
  if (!name) return address;
  // Escaped, the ? of a name that resembles an encoded word keeps it from being decoded again.
  const shown = /["(),:;<>@\\]|=\?|^\s|\s$/.test(name)
    ? `"${name.replace(/["\\]|(?<==)\?/g, '\\$&')}"`
    : name;
  return `${shown} <${address}>`;
}

/** Whether only a relay that offers SMTPUTF8 can carry this address. */
export const needsSmtpUtf8 = (address: string) => NOT_ASCII.test(address);

function parseName(written: string): string | undefined {
  const text = unfoldEncodedWords(written);
  if (/\p{Cc}/u.test(text)) return undefined;
  const quoted = QUOTED_NAME.exec(text)?.[1];
  if (quoted !== undefined) {
    // Every second piece is one escaped character, which decoding leaves as it is.
    return quoted.split(/\\(.)/su).map(decodeEncodedWords).join('');
  }
  // "Acme, Inc." is a name. "a@example.com, Bob" is the start of a list.
  return /[<>]|@.*[,;]/.test(text) ? undefined : decodeEncodedWords(text);
}

function parseAddress(text: string): string | undefined {
  const at = text.lastIndexOf('@');
  if (at < 1) return undefined;
  const local = text.slice(0, at);
  const domain = toAscii(text.slice(at + 1));
  const size = Buffer.byteLength(local);
  const fits = size <= MAX_LOCAL_PART && size + 1 + domain.length <= MAX_ADDRESS;
  return fits && LOCAL_PART.test(local) && DOMAIN.test(domain) ? `${local}@${domain}` : undefined;
}

function toAscii(domain: string): string {
  if (!NOT_ASCII.test(domain)) return domain.toLowerCase();
  // domainToASCII reads a URL's host: it would decode "%41", and drop what follows a "/".
  return /^[\w.\P{ASCII}-]+$/u.test(domain) ? domainToASCII(domain) : '';
}
