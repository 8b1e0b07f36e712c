import { isUtf8 } from 'node:buffer';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { SplitterChunk } from '@zone-eu/mailsplit';
import { addressParser, decodeWords } from 'postal-mime';
import { addressHeader, customHeader } from './headers.js';
import { mailboxesOf } from './read-mailboxes.js';

type Node = Extract<SplitterChunk, { type: 'node' }>;

/** One person's address, to be taken out of a message. It is plain data, as it crosses to a thread. */
export interface Redaction {
  /** In lower case and normalized. */
  text: string;
  /** Global. It matches each spelling of the address. */
  mention: RegExp;
  replacement: string;
}

export const withoutMentions = (text: string, { mention, replacement }: Redaction) =>
  text.replace(mention, replacement);

const RECIPIENT_HEADER = /^(resent-)?(to|cc|bcc)$/;
const AUTHOR_HEADER = /^(resent-)?(from|sender|reply-to)$/;
/** With the folds that a calendar makes at any character, even inside an address. */
const ATTENDEE_LINE = /^ATTENDEE[;:].*\r?\n(?:[ \t].*\r?\n)*/gim;

export const isTextType = (type: string) => /^(text|message)\/|^application\/ics\b/i.test(type);

/** Gives the same Buffer if it has no mention in this encoding. An invitation loses that attendee. */
function redactAs(encoding: BufferEncoding, bytes: Buffer, address: Redaction): Buffer {
  const text = bytes.toString(encoding);
  const uninvited = text.replace(ATTENDEE_LINE, (line) => {
    const unfolded = line.replace(/\r?\n[ \t]/g, '');
    return withoutMentions(unfolded, address) === unfolded ? line : '';
  });
  const redacted = withoutMentions(uninvited, address);
  return redacted === text ? bytes : Buffer.from(redacted, encoding);
}

/** A text file without the address, or undefined if it has none. Its declared character set is not relied on. */
export function redactText(bytes: Buffer, address: Redaction): Buffer | undefined {
  // Latin-1 gives back every byte as it was, and finds an ASCII address in any 8-bit character set.
  let redacted = redactAs(isUtf8(bytes) ? 'utf8' : 'latin1', bytes, address);
  // In UTF-16 an @ has a zero byte. Text that is read in the wrong byte order holds no address.
  if (redacted.length % 2 === 0 && redacted.includes(0)) {
    const swapped = Buffer.from(redactAs('utf16le', redacted, address)).swap16();
    redacted = redactAs('utf16le', swapped, address).swap16();
  }
  return redacted.equals(bytes) ? undefined : redacted;
}

/** A header as written, in Latin-1, without the address. A recipient goes with their name. */
function redactHeader(key: string, line: string, address: Redaction): string {
  const name = line.slice(0, line.indexOf(':'));
  const value = Buffer.from(line.slice(name.length + 1).replace(/\r?\n/g, ''), 'latin1').toString();
  const asWritten = (header: string) => Buffer.from(header.trimEnd()).toString('latin1');
  if (RECIPIENT_HEADER.test(key) || AUTHOR_HEADER.test(key)) {
    const all = mailboxesOf(addressParser(value));
    const kept = all.flatMap((mailbox) => {
      if (mailbox.address.toLowerCase().normalize() === address.text) {
        return AUTHOR_HEADER.test(key)
          ? { name: '', address: withoutMentions(mailbox.address, address) }
          : [];
      }
      return withoutMentions(mailbox.name, address) === mailbox.name
        ? mailbox
        : { ...mailbox, name: '' };
    });
    if (all.some((mailbox) => !kept.includes(mailbox))) return asWritten(addressHeader(name, kept));
  }
  const text = decodeWords(value.trim());
  const redacted = withoutMentions(text, address);
  return redacted === text ? line : asWritten(customHeader(name, redacted));
}

function redactHead(node: Node, address: Redaction): Buffer {
  const written = node.headers ? node.headers.getList() : [];
  const lines = written.map(({ key, line }) => redactHeader(key, line, address));
  if (lines.every((line, index) => line === written[index]?.line)) return node.getHeaders();
  const kept = lines.filter(Boolean).map((line) => `${line}\r\n`);
  return Buffer.from(`${kept.join('')}\r\n`, 'latin1');
}

async function redactBody(node: Node, encoded: Buffer[], address: Redaction): Promise<Buffer[]> {
  if (!isTextType(node.contentType || 'text/plain')) return encoded;
  const redacted = redactText(
    await buffer(Readable.from(encoded).pipe(node.getDecoder())),
    address,
  );
  return redacted ? [await buffer(Readable.from([redacted]).pipe(node.getEncoder()))] : encoded;
}

/** A whole message with the address out of its headers and text parts. Other parts keep their bytes. */
export async function redactMessage(message: Buffer, address: Redaction): Promise<Buffer> {
  const { Splitter } = (await import('@zone-eu/mailsplit')).default;
  const splitter = new Splitter({ ignoreEmbedded: true });
  const pieces: Buffer[][] = [];
  const bodies = new Map<Node, Buffer[]>();
  try {
    for await (const chunk of splitter.end(message) as AsyncIterable<SplitterChunk>) {
      if (chunk.type === 'node') {
        const body: Buffer[] = [];
        bodies.set(chunk, body);
        pieces.push([redactHead(chunk, address)], body);
      } else if (chunk.type === 'body') bodies.get(chunk.node)?.push(chunk.value);
      else pieces.push([chunk.value]);
    }
  } catch (error) {
    if ((error as { code?: string }).code !== 'EMAXLEN') throw error;
    // Too many parts to take apart, which must not hold up an erasure.
    return redactText(message, address) ?? message;
  }
  for (const [node, body] of bodies) {
    if (body.length > 0)
      body.splice(0, Infinity, Buffer.concat(await redactBody(node, body, address)));
  }
  return Buffer.concat(pieces.flat());
}
