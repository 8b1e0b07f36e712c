import iconv from 'iconv-lite';
import { decodeWords } from 'postal-mime';

// RFC 2047, with the language that RFC 2231 lets follow the charset.
const WORD = String.raw`=\?[\w.:-]{1,40}(?:\*[a-z-]{1,20})?\?(?:b\?[a-z\d+/]+={0,2}|q\?[!->@-~]+)\?=`;
const RUN = new RegExp(String.raw`(?<![a-z\d])${WORD}(?:[ \t]*${WORD})*(?![a-z\d])`, 'gi');
const CHARSET = /=\?([\w.:-]+)[^?]*\?.\?[^?]*\?=/g;
/** Longer text is too long for any header however it decodes, so is not worth the work. */
const MAX_LENGTH = 32 * 1024;
const ONE_WORD = new RegExp(WORD, 'i');
const FOLD = /\r?\n(?=[ \t]+\S)/g;
/** Windows' names for its East Asian charsets, which Python writes and TextDecoder does not know. */
const CODE_PAGES: Record<string, string> = {
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
};

/** A header encoder also folds what it writes, before plain words as well as encoded ones. */
export const unfoldEncodedWords = (text: string) =>
  text.length <= MAX_LENGTH && text.includes('\n') && ONE_WORD.test(text)
    ? text.replace(FOLD, '')
    : text;

/**
 * The text that a client meant by `=?utf-8?q?Zo=C3=AB?=`. Whatever only resembles an encoded word
 * stays as written, and decoding never adds a line break or other control character.
 */
export function decodeEncodedWords(text: string): string {
  if (text.length > MAX_LENGTH || !text.includes('=?')) return text;
  return unfoldEncodedWords(text).replace(RUN, (written) => {
    const run = written.replace(/=\?cp(\d+)\?/gi, (start, page: string) =>
      CODE_PAGES[page] ? `=?${CODE_PAGES[page]}?` : start,
    );
    if (![...run.matchAll(CHARSET)].every(([, charset = '']) => isCharset(charset))) return written;
    const decoded = decodeWords(run)
      .replace(/[\t\r\n]/g, ' ')
      // Node 20 reads Windows-1252 as Latin-1, which turns € and ’ into control characters.
      .replace(/[\x80-\x9f]/g, (code) => iconv.decode(Buffer.from(code, 'latin1'), 'win1252'));
    return /[\p{Cc}\uFFFD]/u.test(decoded) ? written : decoded;
  });
}

function isCharset(label: string): boolean {
  try {
    new TextDecoder(label);
    return true;
  } catch {
    return false;
  }
}
