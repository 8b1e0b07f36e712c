import { isAscii, isUtf8 } from 'node:buffer';
import { parseHeaderValue } from 'nodemailer/lib/mime-funcs';
import { headerIdOf } from './content-ids.js';
import { contentTypeOf, OPAQUE_TYPE } from './content-type.js';
import { headerWithParameters } from './headers.js';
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
  is7BitOnly: boolean,
): { head: string; encoded: Encoded } {
  const { value, params } = parseHeaderValue(contentTypeOf(filename, contentType));
  const isMessage = /^message\//i.test(value);
  const enclosed = isMessage ? encodeMessage(content, is7BitOnly) : undefined;
  const isText = /^text\//i.test(value);
  const charset = isText ? unicodeCharsetOf(content) : undefined;
  const method = value.toLowerCase() === 'text/calendar' ? methodOf(content) : undefined;
  // Text with no charset is read as ASCII, and parsers drop the rest. A type that only the file's name
  // implies is not worth that, unless it makes an invitation.
  const wouldLoseLetters = isText && !contentType && !charset && !method && !isAscii(content);
  // RFC 2046 forbids base64 on a message, and readers do not undo it. As a plain file it survives.
  const type = wouldLoseLetters || (isMessage && !enclosed) ? OPAQUE_TYPE : value;
  const parameters = {
    charset,
    ...params,
    ...method,
    // Some readers look for the name here alone.
    ...(filename && { name: filename }),
  };
  const head =
    headerWithParameters('Content-Type', type, parameters) +
    headerWithParameters('Content-Disposition', disposition, { filename }) +
    (contentId ? `Content-ID: <${headerIdOf(contentId)}>\r\n` : '');
  return { head, encoded: enclosed ?? encodeBytes(content) };
}

/** ASCII needs no label, and charsets that are not Unicode cannot be told apart. */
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
