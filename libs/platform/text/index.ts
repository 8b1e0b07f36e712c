export { skipJsonString } from './json-string.js';
export { borrowUtf8 } from './utf8.js';

/** A count as messages give it: `10,000 rows`. */
export const counted = (count: number, unit: string) => `${count.toLocaleString('en')} ${unit}`;

/** Unicode's own limit (UAX #15). Normalising or shaping a longer run takes the square of its length. */
const TOO_MANY_MARKS = /[\p{M}\p{Grapheme_Extend}\p{Default_Ignorable_Code_Point}]{31}/u;
/** Far quicker to rule out. */
const BEYOND_LATIN = /[\u0300-\uffff]/;

export const hasTooManyMarks = (text: string) =>
  BEYOND_LATIN.test(text) && TOO_MANY_MARKS.test(text);
