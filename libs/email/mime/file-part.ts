import { isAscii, isUtf8 } from 'node:buffer';
import { parseHeaderValue } from 'nodemailer/lib/mime-funcs';
import { contentTypeOf, OPAQUE_TYPE } from './content-type.js';
import { bracketed, headerWithParameters } from './headers.js';
import { encodeBytes, encodeMessage, type Encoded } from './transfer-encoding.js';

export interface Attachment {
  filename: string | null;
  /** Null means the type that the file name implies. */
  contentType: string | null;
  /** What the HTML calls it by, as `cid:…`. */
  contentId: string | null;
  content: Buffer;
}

/** The headers and body that make a mail program read this file as its sender has it. */
export function filePart(
  { filename, contentType, contentId, content }: Attachment,
  disposition: 'inline' | 'attachment',
): { head: string; encoded: Encoded } {
  const { value, params } = parseHeaderValue(contentTypeOf(filename, contentType));
  const isMessage = /^message\//i.test(value);
  const enclosed = isMessage ? encodeMessage(content) : undefined;
  // RFC 2046 forbids base64 on a message, and readers do not undo it. As a plain file it survives.
  const type = isMessage && !enclosed ? OPAQUE_TYPE : value;
  const parameters = {
    charset: /^text\//i.test(type) ? unicodeCharsetOf(content) : undefined,
    ...params,
    ...(type.toLowerCase() === 'text/calendar' && methodOf(content)),
    // Some readers look for the name here alone.
    ...(filename && { name: filename }),
  };
  const head =
    headerWithParameters('Content-Type', type, parameters) +
    headerWithParameters('Content-Disposition', disposition, { filename }) +
    (contentId ? `Content-ID: ${bracketed(contentId)}\r\n` : '');
  return { head, encoded: enclosed ?? encodeBytes(content) };
}

/** Text with no charset is read as ASCII. Other charsets cannot be told apart, so get no label. */
function unicodeCharsetOf(content: Buffer): string | undefined {
  if (isAscii(content)) return undefined;
  if (isUtf8(content)) return 'utf-8';
  return /^(?:fffe|feff)(?!0000)/.test(content.toString('hex', 0, 4)) ? 'utf-16' : undefined;
}

/** RFC 6047: a calendar is an invitation only if its type repeats the METHOD inside it. */
function methodOf(calendar: Buffer): { method: string } | undefined {
  const line = /^METHOD(?:;[^:\r\n]{0,200})?:([a-z-]{1,40})[ \t]*$/im;
  const method = line.exec(calendar.toString('latin1'))?.[1];
  return method ? { method: method.toUpperCase() } : undefined;
}
