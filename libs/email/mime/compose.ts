import { randomUUID } from 'node:crypto';
import { messageOf } from '#platform/errors';
import { linkFiles } from './content-ids.js';
import { filePart, type Attachment } from './file-part.js';
import {
  addressHeader,
  bracketed,
  customHeader,
  dateHeader,
  headerFault,
  textHeader,
} from './headers.js';
import type { Mailbox } from './mailbox.js';
import { textFromHtml } from './text-from-html.js';
import { encodeText, type Encoded } from './transfer-encoding.js';

export interface Message {
  /** With or without its angle brackets. */
  messageId: string;
  date: Date;
  from: Mailbox;
  to: Mailbox[];
  cc: Mailbox[];
  replyTo: Mailbox[];
  subject: string;
  html: string | null;
  /** Null derives the text from the HTML, and '' leaves the text part out. */
  text: string | null;
  headers: Record<string, string>;
  attachments: Attachment[];
  /** For a relay that does not offer 8BITMIME. */
  is7BitOnly?: boolean;
}

type Part = Encoded['body'][];

/** The whole RFC 5322 message, with CRLF line ends and no dot-stuffing. */
export function compose(message: Message): Buffer {
  const pieces = [headOf(message), ...bodyOf(message)];
  const last = pieces.at(-1);
  // The message must end in a line break. Base64 and an empty body already do.
  const end = typeof last === 'string' || Buffer.isBuffer(last) ? last.at(-1) : undefined;
  if (end !== undefined && end !== '\n' && end !== 10) pieces.push('\r\n');

  const whole = Buffer.allocUnsafe(pieces.reduce((sum, each) => sum + sizeOf(each), 0));
  let at = 0;
  for (const piece of pieces) {
    at += typeof piece === 'string' ? whole.write(piece, at) : piece.copy(whole, at);
  }
  return whole;
}

/** Gives the reason instead of throwing, so that it is not taken for a fault of the thread that it ran on. */
export function composeOrFault(message: Message): Buffer | string {
  try {
    return compose(message);
  } catch (error) {
    return messageOf(error);
  }
}

const sizeOf = (piece: Encoded['body']) =>
  typeof piece === 'string' ? Buffer.byteLength(piece) : piece.length;

function headOf(message: Message): string {
  let head =
    addressHeader('From', [message.from]) +
    (addressHeader('To', message.to) || 'To: undisclosed-recipients:;\r\n') +
    addressHeader('Cc', message.cc) +
    addressHeader('Reply-To', message.replyTo) +
    textHeader('Subject', message.subject) +
    dateHeader(message.date) +
    `Message-ID: ${bracketed(message.messageId)}\r\n`;
  for (const [name, value] of Object.entries(message.headers)) {
    if (!headerFault(name, '')) head += customHeader(name, value);
  }
  return `${head}MIME-Version: 1.0\r\n`;
}

/** mixed(alternative(text, related(html, images)), files), less each level that has one part. */
function bodyOf({ html: written, text, attachments, is7BitOnly = false }: Message): Part {
  const { html, shown } = linkFiles(written, attachments);
  const plain = text ?? (html ? textFromHtml(html) : '');
  const images = shown.map((image) => filePart(image, 'inline', is7BitOnly));
  const files = attachments
    .filter((each) => !shown.includes(each))
    .map((file) => filePart(file, 'attachment', is7BitOnly));
  // RFC 2045: what holds an 8-bit part must say so too.
  const is8Bit = [...images, ...files].some(({ encoded }) => encoded.encoding === '8bit');
  const label = is8Bit ? 'Content-Transfer-Encoding: 8bit\r\n' : '';

  const versions = plain || !html ? [textPart('plain', plain)] : [];
  if (html) {
    const related = [textPart('html', html), ...images.map(leaf)];
    versions.push(multipart('related; type="text/html"', label, related));
  }
  return multipart('mixed', label, [multipart('alternative', label, versions), ...files.map(leaf)]);
}

function multipart(subtype: string, label: string, parts: Part[]): Part {
  if (parts.length === 1) return parts[0] ?? [];
  // Random, so that no text in a part can be written to close it.
  const boundary = `=_${randomUUID()}`;
  const pieces: Part = [
    `Content-Type: multipart/${subtype};\r\n boundary="${boundary}"\r\n${label}`,
  ];
  for (const part of parts) pieces.push(`\r\n--${boundary}\r\n`, ...part);
  pieces.push(`\r\n--${boundary}--\r\n`);
  return pieces;
}

const leaf = ({ head, encoded }: { head: string; encoded: Encoded }): Part => [
  `${head}Content-Transfer-Encoding: ${encoded.encoding}\r\n\r\n`,
  encoded.body,
];

const textPart = (subtype: string, text: string) =>
  leaf({ head: `Content-Type: text/${subtype}; charset=utf-8\r\n`, encoded: encodeText(text) });
