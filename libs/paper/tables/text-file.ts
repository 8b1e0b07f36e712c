import { isAscii } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline, type Transform } from 'node:stream';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { invalid } from '#platform/errors';

const CHUNK_BYTES = 24 * 1024;
/** Allowed more choices, the detector takes a short list of Western names for another script. */
const DETECTED_ENCODINGS = ['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'cp1252'];

export interface TextFile {
  /** It is read as Windows-1252, which other single-byte encodings cannot be told from. */
  encodingGuessed: boolean;
  chunks(): AsyncIterable<string>;
}

export async function openText(path: string, given?: string): Promise<TextFile> {
  if (given && !iconv.encodingExists(given)) {
    throw invalid('encoding', 'encoding must be a name such as utf-8, windows-1250 or macintosh');
  }
  const detected = await detectEncoding(path);
  const isUnicode = detected !== 'Windows-1252';
  return {
    encodingGuessed: !given && !isUnicode,
    async *chunks() {
      const decoder = iconv.decodeStream(given || detected) as Transform;
      pipeline(createReadStream(path, { highWaterMark: CHUNK_BYTES }), decoder, () => undefined);
      for await (const chunk of decoder as AsyncIterable<string>) {
        // In Unicode, U+FFFD is damage to one row, which is rejected. Here no row can be trusted.
        if (!isUnicode && chunk.includes('\ufffd')) throw unclearEncoding(chunk);
        yield chunk;
      }
    },
  };
}

async function detectEncoding(path: string): Promise<string> {
  const detector = new chardet.UniversalDetector({ includeEncodings: DETECTED_ENCODINGS });
  let position = 0;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    // The detector keeps only 200 kB, and a file's first accent may be on its last row.
    if (position++ === 0 || !isAscii(chunk)) detector.feed(chunk);
    if (detector.done) break;
  }
  // It names no encoding for text that starts like a binary format, such as "BMW dealers".
  return detector.close().encoding ?? 'utf-8';
}

function unclearEncoding(text: string): Error {
  const at = text.indexOf('\ufffd');
  const around = text.slice(Math.max(0, at - 8), at + 10).replace(/\p{Cc}/gu, ' ');
  return invalid(
    'encoding',
    `The file's encoding is unclear: "${around}" looks misread. Save it as CSV UTF-8, or give encoding, such as windows-1252, windows-1250 or macintosh`,
  );
}
