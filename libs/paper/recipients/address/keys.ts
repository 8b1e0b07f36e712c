import { hash } from 'node:crypto';
import { fold, squash } from '#paper/tables';
import type { PostalAddress } from './postal-address.js';

export const DEDUPE_MODES = ['person', 'address'] as const;
export type Dedupe = (typeof DEDUPE_MODES)[number];

/** Equal only where two addresses, or two people, are certainly one. Both are stored as uuids. */
export interface Keys {
  addressKey: string;
  personKey: string;
}

// Each group is one word, in full and as the US Postal Service or its own country shortens it.
const SYNONYMS = `
  street st str strasse saint, avenue ave av, boulevard blvd bd, road rd, drive dr, lane ln,
  court ct, place pl platz, circle cir, terrace ter, parkway pkwy, highway hwy, square sq,
  trail trl, alley aly, crescent cres, plaza plz, route rte, turnpike tpke, expressway expy,
  freeway fwy, center centre ctr, mount mt, fort ft, heights hts, point pt, cove cv, crossing xing,
  north n, south s, east e, west w, northeast ne, northwest nw, southeast se, southwest sw,
  first 1st, second 2nd, third 3rd, fourth 4th, fifth 5th, sixth 6th, seventh 7th, eighth 8th,
  ninth 9th, tenth 10th, floor fl, building bldg, room rm, unit apartment apt suite ste flat #`;

const CANONICAL = new Map(
  SYNONYMS.split(',').flatMap((group) => {
    const words = group.trim().split(' ');
    return words.map((word) => [word, words[0] ?? word] as const);
  }),
);

export const canonicalWord = (word: string) => CANONICAL.get(word) ?? word;

export const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

// Vietnamese and pinyin, known by their letters or a family name. Hùng and Hưng are two names.
const TONAL =
  /[ơưđĩũǎǐǒǔǖǘǚǜạ-ỹ]|văn|(?:^| )(?:nguyen|tran|lê|pham|hoàng|phan|bùi|ngô|võ|lý|lâm|hà)(?: |$)/;

export function keysOf(address: PostalAddress): Keys {
  const place = placeOf(address);
  const person = `${certainName(address.name)}|${certainName(address.company ?? '')}`;
  return { addressKey: digest(place), personKey: digest(`${place}|${person}`) };
}

/**
 * The match key of a do-not-mail entry of each scope. It is all that is left of an erased entry, so
 * neither this nor `placeOf` can ever change.
 */
export function entryKeysOf(address: PostalAddress): Record<Dedupe, string> {
  const place = placeOf(address);
  const person = address.name || (address.company ?? '');
  return { address: digest(place), person: digest(`${place}|${squash(person) || person}`) };
}

/** Without case, punctuation and, where they tell no names apart, accents. `Li Nan` is not `Lin An`. */
export function certainName(name: string): string {
  if (name === '') return name;
  const lower = name.toLowerCase();
  if (/^[a-z]+(?: [a-z]+)*$/.test(lower)) return lower;
  const letters = (TONAL.test(lower) ? lower : fold(lower)).replace(/['’ʼ]/g, '');
  const words = letters.match(/[\p{L}\p{M}\p{N}]+|&/gu) ?? [name];
  return words.join(UNSPACED_SCRIPT.test(name) ? '' : ' ');
}

function placeOf(address: PostalAddress): string {
  // A ZIP code names its town. Elsewhere one code can span villages that each have a High Street.
  const town =
    address.country === 'US'
      ? address.postalCode.slice(0, 5)
      : `${squash(address.postalCode) || squash(address.state ?? '')} ${squash(address.city)}`;
  const street = streetOf(`${address.addressLine1} ${address.addressLine2 ?? ''}`);
  return `${address.country}|${town}|${street}`;
}

function streetOf(lines: string): string {
  const words = fold(lines).match(/[\p{L}\p{M}\p{N}]+|#/gu) ?? [];
  let street = '';
  let last = '';
  for (const typed of words) {
    const word =
      CANONICAL.get(typed) ??
      (typed.includes('str') ? typed.replace(/(?<=...)str(?:asse)?$/, 'street') : typed);
    // `Apt #2` says "unit" twice.
    if (word === 'unit' && last === 'unit') continue;
    // `P.O. Box` is `PO Box` and `2 B` is `2B`, but `1-23` is not `12-3`.
    street += isDigit(last.at(-1)) && isDigit(word[0]) ? ` ${word}` : word;
    last = word;
  }
  return street;
}

const isDigit = (character = '') => character >= '0' && character <= '9';
export const digest = (text: string) => hash('sha256', text).slice(0, 32);
