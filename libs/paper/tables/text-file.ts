import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline, type Transform } from 'node:stream';
import iconv from 'iconv-lite';
import { invalid } from '#platform/errors';
import { occurrences } from './table.js';

const CHUNK_BYTES = 24 * 1024;
const UNDECODABLE = /\ufffd/;
/** What other encodings leave in a word when read as Windows-1252. */
const MISREAD = new RegExp(
  [
    UNDECODABLE,
    // Mac Roman, DOS and Polish
    /\p{L}[£¥¹³¼¾¿§†‡‰ˆ‹Ÿƒ‚¤]\p{Ll}|[£¹³]\p{Ll}{2}|\p{L}{3}³|\p{Ll}[ŽŠŒ]/u,
    // Czech
    /ø[áí]|[áí]ø/u,
    // Cyrillic, Greek, Hebrew and Arabic
    /[À-ÿ]{5}/u,
    // UTF-8 with a stray byte
    /[ÃÄÅÐ][¡-¿‚„…™]|â€/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'u',
);

export interface TextFile {
  linesAtMost: number;
  encodingGuessed: boolean;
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
    encodingGuessed: !encoding,
    async *chunks() {
      // Statistical detectors lost: on a list of names they confidently give Hebrew for Latin.
      const decoder = iconv.decodeStream(encoding ?? 'win1252') as Transform;
      pipeline(createReadStream(path, { highWaterMark: CHUNK_BYTES }), decoder, () => undefined);
      for await (const chunk of decoder as AsyncIterable<string>) {
        if (!encoding) refuseIfFound(MISREAD, chunk);
        else if (!unicode) refuseIfFound(UNDECODABLE, chunk);
        yield chunk;
      }
    },
  };
}

/** Reads it all, as a file's first accent may be on its last row. */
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

function refuseIfFound(misreading: RegExp, text: string): void {
  const found = misreading.exec(text);
  if (!found) return;
  const around = text
    .slice(Math.max(0, found.index - 8), found.index + 10)
    .replace(/\p{Cc}/gu, ' ');
  throw invalid(
    'encoding',
    `The file's encoding is unclear: "${around}" looks misread. Save it as CSV UTF-8, or give encoding, such as windows-1252, windows-1250 or macintosh`,
  );
}
