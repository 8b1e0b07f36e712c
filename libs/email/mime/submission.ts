import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { addressParser, decodeWords } from 'postal-mime';
import { runInTurn } from '#platform/concurrency';
import { invalid } from '#platform/errors';
import { KB } from '#platform/units';
import { addressHeader, dateHeader } from './headers.js';
import { bytesWithCrlfFor } from './line-ends.js';
import { parseMailbox, type Mailbox } from './mailbox.js';
import { mailboxesOf } from './read-mailboxes.js';
import { MAX_HEAD_BYTES, startOf, storable, type MessageStart } from './read-body.js';

const FIELD_NAME = /^[!-9;-~]+(?=[ \t]*:)/;
const REMOVED_HEADERS = new Set(['bcc', 'resent-bcc', 'return-path']);
// Their addresses are parsed in one step, then stored and listed one by one. They can name more people
// than the envelope, as a client may send one message in several transactions.
const ADDRESS_HEADERS = ['from', 'to', 'cc', 'reply-to'];
const MAX_ADDRESS_HEADER_BYTES = 64 * KB;
const MAX_HEADER_ADDRESSES = 1000;

/**
 * A message that a mail client wrote. Its body is passed on byte for byte, since taking it apart
 * would break signatures, invitations and whatever else the parser does not know.
 */
export class Submission {
  /** The Return-Path that its author gave it. In a message with a Received, it is from an earlier delivery. */
  readonly returnPath: Mailbox | undefined;
  private fields: { name: string; source: string }[];
  private readonly body: Buffer;

  static async read(accountId: string, received: Buffer, maxBytes = Infinity) {
    // Servers disagree on whether a lone CR or LF ends a line, which is how mail is smuggled.
    const isEnded = /[\r\n]/.test(received.subarray(-1).toString());
    const ended = isEnded ? received : Buffer.concat([received, Buffer.from('\n')]);
    const message = await bytesWithCrlfFor(accountId, ended, maxBytes);
    if (message) return runInTurn(accountId, () => new Submission(message));
    throw invalid(
      'body',
      `The message is larger than ${maxBytes} bytes once its lines end in CRLF`,
    );
  }

  private constructor(message: Buffer) {
    const gap = message.subarray(0, MAX_HEAD_BYTES + 4).indexOf('\r\n\r\n');
    const headEnd = gap < 0 ? message.length - 2 : gap;
    if (headEnd > MAX_HEAD_BYTES) throw invalid('headers', 'The headers are larger than 256 kB');
    this.body = message.subarray(headEnd + 4);
    this.fields = message
      .toString('latin1', 0, headEnd)
      .split(/\r\n(?![ \t])/)
      .map((source, index) => {
        const name = FIELD_NAME.exec(source)?.[0].toLowerCase();
        if (!name) throw invalid('headers', `Header ${index + 1} is not of the form "Name: value"`);
        return { name, source: `${source}\r\n` };
      });
    this.assertFewAddresses();
    const [returnPath = ''] =
      this.valuesOf('received').length > 0 ? [] : this.valuesOf('return-path');
    this.returnPath = parseMailbox(returnPath);
    this.fields = this.fields.filter(({ name }) => !REMOVED_HEADERS.has(name));
  }

  /** Takes a header that is meant for this server out of the message, and gives its value. */
  take(name: string): string | undefined {
    const [value, ...others] = this.valuesOf(name);
    if (others.some((other) => other !== value)) throw invalid(name, `${name} has two values`);
    this.fields = this.fields.filter((field) => field.name !== name);
    return value && decodeWords(value);
  }

  /** The one author. A From that another parser could read differently is written anew. */
  settleFrom(): Mailbox {
    const values = this.valuesOf('from');
    const [written = ''] = values;
    const listed = addressParser(written, { flatten: true });
    const [from] = mailboxesOf(listed);
    if (!from || values.length > 1 || listed.length > 1) {
      throw invalid('from', 'The message needs one From header, with one valid address');
    }
    const isPlain =
      parseMailbox(written)?.address === from.address && written.split('@').length === 2;
    if (!isPlain) this.set('from', addressHeader('From', [from]));
    return from;
  }

  /** Adds a Date and a Message-ID where there are none, and gives the id that the message has. */
  complete(messageId: string, date: Date): string {
    if (!this.valuesOf('date')[0]) this.set('date', dateHeader(date));
    const [own] = this.valuesOf('message-id');
    if (!own) this.set('message-id', `Message-ID: ${messageId}\r\n`);
    return own ? storable(own) : messageId;
  }

  /** What its headers say, for showing it. None of this is used to send it. */
  heading() {
    const shown = (name: string) => this.valuesOf(name, shownValueIn);
    const listedIn = (name: string) => shown(name).flatMap((value) => addressParser(value));
    return {
      from: mailboxesOf(addressParser(shown('from')[0] ?? '').slice(0, 1)),
      to: mailboxesOf(listedIn('to')),
      cc: mailboxesOf(listedIn('cc')),
      replyTo: mailboxesOf(listedIn('reply-to')),
      subject: storable(decodeWords(shown('subject')[0] ?? '')),
    };
  }

  /** The part that is worth giving to `readBody`. */
  start(): MessageStart {
    return startOf(this.head(), this.body);
  }

  /** The headers that the sender's program added for itself, which by custom start with X-: those that fit. */
  customHeaders(maxCount: number, maxLength: number): Record<string, string> {
    const own: [string, string][] = [];
    let room = maxLength;
    for (const { name, source } of this.fields) {
      if (own.length === maxCount) break;
      if (!name.startsWith('x-') || source.length > room) continue;
      room -= source.length;
      own.push([source.slice(0, name.length), storable(valueIn(source))]);
    }
    return Object.fromEntries(own);
  }

  toBuffer(): Buffer {
    return Buffer.concat([this.head(), this.body]);
  }

  /** Counts each @, which needs no parsing. */
  private assertFewAddresses(): void {
    const written = this.fields
      .flatMap(({ name, source }) => (ADDRESS_HEADERS.includes(name) ? source : []))
      .join('');
    if (
      written.length > MAX_ADDRESS_HEADER_BYTES ||
      written.split('@').length - 1 > MAX_HEADER_ADDRESSES
    )
      throw invalid('headers', 'From, To, Cc and Reply-To may hold 1,000 @ signs and 64 kB in all');
  }

  private head(): Buffer {
    return Buffer.from(`${this.fields.map(({ source }) => source).join('')}\r\n`, 'latin1');
  }

  /** Each value of the header with this lower-case name, unfolded. */
  valuesOf(name: string, read = valueIn): string[] {
    return this.fields.filter((field) => field.name === name).map(({ source }) => read(source));
  }

  private set(name: string, line: string): void {
    const source = Buffer.from(line).toString('latin1');
    this.fields = [...this.fields.filter((field) => field.name !== name), { name, source }];
  }
}

/** As a mail program shows it: cron and PHP's `mail` write headers in Windows-1252 too. */
function shownValueIn(field: string): string {
  const lines = field
    .slice(field.indexOf(':') + 1)
    .split('\r\n')
    .map((line) => Buffer.from(line, 'latin1'));
  const value = lines
    .map((line) => (isUtf8(line) ? line.toString() : iconv.decode(line, 'win1252')))
    .join('');
  return value.replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, '');
}

function valueIn(field: string): string {
  const unfolded = field.slice(field.indexOf(':') + 1).replaceAll('\r\n', '');
  return Buffer.from(unfolded, 'latin1').toString().trim();
}
