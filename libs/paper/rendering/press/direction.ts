const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDCF\uFDF0-\uFDFF\uFE70-\uFEFC]/;
const OPEN = '\u2068';
const CLOSE = '\u2069';

/** By the first letter, as Unicode decides it. Undefined for text without one. */
export function isRightToLeft(text: string): boolean | undefined {
  const letter = /\p{L}/u.exec(text);
  return letter ? RIGHT_TO_LEFT.test(letter[0]) : undefined;
}

/** Keeps text that runs against its paragraph from pulling in the numbers and punctuation around it. */
export const isolated = (text: string, rightToLeft: boolean) =>
  isRightToLeft(text) === !rightToLeft ? text.replace(/.+/g, `${OPEN}$&${CLOSE}`) : text;

/** A first and a last name from two fields must still read as one phrase. */
export const joinIsolates = (text: string) => text.replace(/\u2069([ -]*)\u2068/g, '$1');

/** A value's own direction overrides would reach into the text after it. */
export const cleanText = (text: string) =>
  text
    .replace(/\r\n?|[\v\f\u2028\u2029]/g, '\n')
    .replace(/[\u202A-\u202E\u2066-\u2069\uFEFF]/g, '')
    .normalize();
