import { isAscii } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline, type Transform } from 'node:stream';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { invalid } from '#platform/errors';
import { conventionsOf } from './conventions.js';

const CHUNK_BYTES = 24 * 1024;
const WESTERN = 'Windows-1252';
const CANDIDATES = [
  ...['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'cp1252', 'mac-roman', 'cp850'],
  ...['cp1250', 'cp1251', 'cp1253', 'cp1255', 'cp1256', 'cp932', 'cp949', 'gb18030'],
];
/** On a few Western names the detector's scores are all but equal, and their order means nothing. */
const CLEAR_LEAD = 1.006;
/** The languages in Latin letters for which Windows saves text in another encoding than 1252. */
const EASTERN_LATIN = /^(az|bs|cs|et|hr|hu|lt|lv|pl|ro|sk|sl|sq|sr|tr|vi)-/;

export interface TextFile {
  /** It is read as Windows-1252, which other single-byte encodings cannot always be told from. */
  encodingGuessed: boolean;
  chunks(): AsyncIterable<string>;
}

export async function openText(path: string, country: string, given?: string): Promise<TextFile> {
  if (given && !iconv.encodingExists(given)) {
    throw invalid('encoding', 'encoding must be a name such as utf-8, windows-1250 or macintosh');
  }
  const sample = await sampleOf(path);
  const ranked = chardet.detectAll(sample, { includeEncodings: CANDIDATES, ignoreThreshold: true });
  // It names no encoding for text that starts like a binary format, such as "BMW dealers".
  const detected = ranked[0]?.encoding ?? 'utf-8';
  const isUnicode = /^(ascii|utf)/i.test(detected);
  // The detector can often rule Windows-1252 out, but too often names a wrong encoding in its place.
  const western = ranked.find(({ encoding }) => encoding === WESTERN)?.confidence ?? -1;
  const isWestern = ranked.every(({ confidence }) => confidence <= western * CLEAR_LEAD);
  if (!given && !isUnicode && !(isWestern && savesAsWestern(country))) {
    const text = iconv.decode(sample, WESTERN);
    throw unclearEncoding(text, text.search(/\P{ASCII}/u));
  }
  return {
    encodingGuessed: !given && !isUnicode,
    async *chunks() {
      const decoder = iconv.decodeStream(given || (isUnicode ? detected : WESTERN)) as Transform;
      pipeline(createReadStream(path, { highWaterMark: CHUNK_BYTES }), decoder, () => undefined);
      for await (const chunk of decoder as AsyncIterable<string>) {
        // In Unicode, U+FFFD is damage to one row, which is rejected. Here no row can be trusted.
        const lost = isUnicode ? -1 : chunk.indexOf('\ufffd');
        if (lost !== -1) throw unclearEncoding(chunk, lost);
        yield chunk;
      }
    },
  };
}

/**
 * The first line, and those that are not plain ASCII. The detector keeps only 200 kB, while a file's
 * first accent may be on its last row, and it overlooks a few accents among many plain lines.
 */
async function sampleOf(path: string): Promise<Buffer> {
  let sample = '';
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    if (sample && isAscii(chunk) && !chunk.includes(0)) continue;
    for (const line of chunk.toString('latin1').split(/(?<=\n)/)) {
      if (!sample || /[\0\x80-\xff]/.test(line)) sample += line;
    }
    if (sample.length > chardet.DEFAULT_MAX_BYTES) break;
  }
  // Without the line break, an accent that ends the file looks like the start of a UTF-8 character.
  return Buffer.from(`${sample}\n`, 'latin1');
}

function savesAsWestern(country: string): boolean {
  const { locale } = conventionsOf(country);
  return new Intl.Locale(locale).maximize().script === 'Latn' && !EASTERN_LATIN.test(locale);
}

function unclearEncoding(text: string, at: number): Error {
  const around = text.slice(Math.max(0, at - 8), at + 10).replace(/\p{Cc}/gu, ' ');
  return invalid(
    'encoding',
    `The file's encoding is unclear: "${around}" may be misread. Save it as CSV UTF-8, or give encoding, such as windows-1252, windows-1250, macintosh or shift_jis`,
  );
}
