import { hasTooManyMarks } from '#platform/text';

const PLAIN_LINE = /^[!-~]+(?: [!-~]+)*$/;
const NOT_ASCII = /[^ -~]/;
// Joiners and direction marks stay: Arabic, Persian and Hebrew need them.
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]/g;

/** One line of composed text, without the stray spaces and controls that pasting leaves. */
export function tidy(text: string | null | undefined): string {
  if (!text) return '';
  if (PLAIN_LINE.test(text)) return text;
  const line = text
    .replace(INVISIBLE, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return hasTooManyMarks(line) ? line : line.normalize();
}

export const tidyLines = (text: string): string[] => text.split(/\r\n?|[\n\v]/).map(tidy);

/** Lower case, without the accents of Latin and Greek letters. Other scripts spell with marks. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (!NOT_ASCII.test(lower) || hasTooManyMarks(lower)) return lower;
  return lower
    .normalize('NFKD')
    .replace(/(?<=[\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu, '')
    .normalize()
    .replaceAll('ß', 'ss');
}

export const wordsOf = (text: string): string[] => fold(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** The same for every way to punctuate a name: `U.S.A.` and `usa`, `ZIP Code` and `zip_code`. */
export const squash = (text: string) => wordsOf(text).join('');
