import { isAscii } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import { pipeline, type Transform } from 'node:stream';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { invalid } from '#platform/errors';
import { chunksOf } from './chunks.js';

const CHUNK_BYTES = 24 * 1024;
const WESTERN = 'Windows-1252';
const READ = ['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'cp1252'];
/** The detector gives these names to Greek and Cyrillic too, so they are refused and not read. */
const REFUSED = ['mac-roman', 'cp932'];

export interface TextFile {
  /** It is read as Windows-1252, which other single-byte encodings cannot always be told from. */
  encodingGuessed: boolean;
  chunks(): AsyncIterable<string>;
}

export async function openText(file: FileHandle, given?: string): Promise<TextFile> {
  if (given && !iconv.encodingExists(given)) {
    throw invalid('encoding', 'encoding must be a name such as utf-8, windows-1250 or macintosh');
  }
  const sample = await sampleOf(file);
  // It names no encoding for text that starts like a binary format, such as "BMW dealers".
  const detected =
    chardet.detect(sample, { includeEncodings: [...READ, ...REFUSED] }).encoding ?? 'utf-8';
  const isUnicode = /^(ascii|utf)/i.test(detected);
  if (!given && !isUnicode && detected !== WESTERN) {
    const text = iconv.decode(sample, WESTERN);
    throw unclearEncoding(text, text.search(/\P{ASCII}/u));
  }
  return {
    encodingGuessed: !given && !isUnicode,
    async *chunks() {
      const decoder = iconv.decodeStream(given || detected.replace('ascii', 'utf-8')) as Transform;
      pipeline(chunksOf(file, { chunkBytes: CHUNK_BYTES }), decoder, () => undefined);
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
async function sampleOf(file: FileHandle): Promise<Buffer> {
  let sample = '';
  for await (const chunk of chunksOf(file)) {
    if (sample && isAscii(chunk) && !chunk.includes(0)) continue;
    for (const line of chunk.toString('latin1').split(/(?<=\n)/)) {
      if (!sample || /[\0\x80-\xff]/.test(line)) sample += line;
    }
    if (sample.length > chardet.DEFAULT_MAX_BYTES) break;
  }
  // Without the line break, an accent that ends the file looks like the start of a UTF-8 character.
  return Buffer.from(`${sample}\n`, 'latin1');
}

function unclearEncoding(text: string, at: number): Error {
  const around = text.slice(Math.max(0, at - 8), at + 10).replace(/\p{Cc}/gu, ' ');
  return invalid(
    'encoding',
    `The file's encoding is unclear: "${around}" may be misread. Save it as CSV UTF-8, or give encoding, such as windows-1252, windows-1250, macintosh or shift_jis`,
  );
}
