import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline, type Transform } from 'node:stream';
import AutoDetectDecoderStream from 'autodetect-decoder-stream';
import iconv from 'iconv-lite';
import { invalid } from '#common';
import { occurrences } from './table.js';

const DetectingDecoder = AutoDetectDecoderStream as new (options: object) => Transform;

const CHUNK_BYTES = 24 * 1024;
/** What Mac Roman, Central European text or UTF-8 leaves in a word when read as Windows-1252. */
const MISREAD =
  /\p{L}[£¥¹³¼¾¿§†‡‰ˆ‹Ÿƒ\ufffd]\p{Ll}|[£¹³]\p{Ll}{2}|\p{L}{3}³|\p{Ll}[ŽŠŒ]|Ã[\u00a1-\u00bf]/u;

export interface TextFile {
  linesAtMost: number;
  chunks(): AsyncIterable<string>;
}

export async function openText(path: string, given?: string): Promise<TextFile> {
  if (given && !iconv.encodingExists(given)) {
    throw invalid('encoding', 'encoding must be a name such as utf-8, windows-1250 or macintosh');
  }
  const { linesAtMost, unicode } = await survey(path);
  const encoding = given ?? unicode;
  return {
    linesAtMost,
    async *chunks() {
      const decoder = encoding
        ? (iconv.decodeStream(encoding) as Transform)
        : new DetectingDecoder({
            defaultEncoding: 'win1252',
            minConfidence: 0.9,
            consumeSize: CHUNK_BYTES,
          });
      pipeline(createReadStream(path, { highWaterMark: CHUNK_BYTES }), decoder, () => undefined);
      for await (const chunk of decoder as AsyncIterable<string>) {
        if (!encoding) refuseIfMisread(chunk);
        yield chunk;
      }
    },
  };
}

/** A detector sees only the start, and a UTF-8 file's first accent may be on its last row. */
async function survey(path: string) {
  let [returns, feeds, utf8] = [0, 0, true];
  let utf16: boolean | undefined;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    const text = chunk.toString('latin1');
    utf16 ??= /^(\xff\xfe|\xfe\xff|(.\0){4}|(\0.){4})/s.test(text);
    returns += occurrences(text, '\r');
    feeds += occurrences(text, '\n');
    // The last character may go on in the next chunk.
    const bytes = Buffer.concat([rest, chunk]);
    const end = Math.max(
      0,
      bytes.findLastIndex((byte, at) => byte >> 6 !== 2 || at < bytes.length - 4),
    );
    utf8 &&= isUtf8(bytes.subarray(0, end));
    rest = bytes.subarray(end);
  }
  const unicode = utf16 ? 'utf-16' : utf8 && isUtf8(rest) ? 'utf-8' : undefined;
  return { linesAtMost: Math.max(returns, feeds) + 1, unicode };
}

function refuseIfMisread(text: string): void {
  const found = MISREAD.exec(text);
  if (!found) return;
  const around = text
    .slice(Math.max(0, found.index - 8), found.index + 10)
    .replace(/\p{Cc}/gu, ' ');
  throw invalid(
    'encoding',
    `The file's encoding is unclear: "${around}" looks misread. Save it as CSV UTF-8, or give encoding, such as windows-1252, windows-1250 or macintosh`,
  );
}
