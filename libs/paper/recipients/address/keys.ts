import { hash } from 'node:crypto';
import { fold, squash } from '#paper/tables';
import type { PostalAddress } from './postal-address.js';

export const DEDUPE_MODES = ['person', 'address'] as const;
export type Dedupe = (typeof DEDUPE_MODES)[number];

/** Equal for every spelling of one address, and of one person at it. Both are stored as uuids. */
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

export function keysOf(address: PostalAddress): Keys {
  // A ZIP code names its town. Elsewhere one code can span villages that each have a High Street.
  const town =
    address.country === 'US'
      ? address.postalCode.slice(0, 5)
      : `${squash(address.postalCode) || squash(address.state ?? '')} ${squash(address.city)}`;
  const street = streetOf(`${address.addressLine1} ${address.addressLine2 ?? ''}`);
  const place = `${address.country}|${town}|${street}`;
  const person = address.name || (address.company ?? '');
  return { addressKey: digest(place), personKey: digest(`${place}|${squash(person) || person}`) };
}

function streetOf(lines: string): string {
  const words = fold(lines).match(/[\p{L}\p{M}\p{N}]+|#/gu) ?? [];
  let street = '';
  let last = '';
  for (const typed of words) {
    const word = CANONICAL.get(typed) ?? typed.replace(/(?<=...)str(?:asse)?$/, 'street');
    // `Apt #2` says "unit" twice.
    if (word === 'unit' && last === 'unit') continue;
    // `P.O. Box` is `PO Box` and `2 B` is `2B`, but `1-23` is not `12-3`.
    street += endsInDigit(last) && /^\d/.test(word) ? ` ${word}` : word;
    last = word;
  }
  return street;
}

const endsInDigit = (word: string) => /\d$/.test(word);
const digest = (text: string) => hash('sha256', text).slice(0, 32);
