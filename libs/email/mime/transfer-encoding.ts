import { isAscii } from 'node:buffer';
import { borrowUtf8 } from '#platform/text';
import { bytesWithCrlf, withCrlf } from './line-ends.js';
import { quotedPrintable } from './quoted-printable.js';

/** Bytes that are to become base64 in lines. */
export interface Base64 {
  length: number;
  /** Writes it as a Buffer's `copy` would, so that a large file is never held encoded twice. */
  copy(target: Buffer, at: number): number;
}

export interface Encoded {
  encoding: '7bit' | '8bit' | 'quoted-printable' | 'base64';
  body: string | Buffer | Base64;
}

const LINE = 76;
const MAX_LINE = 998;
// Past this, anything but base64 would hold up the worker for seconds.
const LARGE_TEXT = 1_000_000;
const BOM = Buffer.from('\uFEFF');
/** A header, or the line that a mailbox file puts before the headers. */
const MESSAGE_START = /^(?:[!-9;-~]{1,998}:|From )/;

/**
 * Text goes as it is where it can. Otherwise mostly Latin text is quoted-printable, because spam
 * filters mark down base64 that had no need to be, and the rest is base64, which is shorter.
 */
export function encodeText(text: string): Encoded {
  if (text.length > LARGE_TEXT) return encodeBytes(bytesWithCrlf(Buffer.from(text)));
  if (!/[^\t\r\n -~]/.test(text)) {
    const lines = withCrlf(text);
    if (!hasLongLine(lines)) return { encoding: '7bit', body: lines };
  }
  const bytes = borrowUtf8(text);
  if (bytes.length > text.length * 1.25) return encodeBytes(bytesWithCrlf(Buffer.from(bytes)));
  return { encoding: 'quoted-printable', body: quotedPrintable(bytes) };
}

export function encodeBytes(bytes: Buffer): Encoded {
  const characters = Math.ceil(bytes.length / 3) * 4;
  const length = characters + Math.ceil(characters / LINE) * 2;
  const step = (LINE / 4) * 3 * 1024;
  const copy = (target: Buffer, at: number) => {
    for (let start = 0; start < bytes.length; start += step) {
      const block = bytes.toString('base64', start, start + step);
      at += target.write(block.replace(/.{1,76}/g, '$&\r\n'), at, 'latin1');
    }
    return length;
  };
  return { encoding: 'base64', body: { length, copy } };
}

/**
 * An enclosed message, which may only go unencoded, with CRLF line ends. Undefined if SMTP cannot
 * carry it so: it has a line that is too long, or binary content, or it is no message at all.
 * Without 8BITMIME, the same goes for one that is not ASCII.
 */
export function encodeMessage(file: Buffer, is7BitOnly: boolean): Encoded | undefined {
  const bytes = file.subarray(file.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0);
  const encoding = isAscii(bytes) ? '7bit' : '8bit';
  if (is7BitOnly && encoding === '8bit') return undefined;
  const text = bytes.toString('latin1');
  // Among lines that end in LF, a lone CR is data, which changing the line ends would damage.
  const isBinary = text.includes('\0') || (text.includes('\n') && /\r(?!\n)/.test(text));
  if (isBinary || !MESSAGE_START.test(text)) return undefined;
  const body = bytesWithCrlf(bytes);
  if (hasLongLine(body.toString('latin1'))) return undefined;
  return { encoding, body };
}

function hasLongLine(text: string): boolean {
  for (let start = 0; text.length - start > MAX_LINE;) {
    const end = text.indexOf('\n', start);
    if (end < 0 || end - start - (text[end - 1] === '\r' ? 1 : 0) > MAX_LINE) return true;
    start = end + 1;
  }
  return false;
}
