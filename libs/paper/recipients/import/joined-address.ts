import { tidyLines } from '#paper/tables';
import { countryOf } from '../address/countries.js';
import { countryNamed, stateNamed } from '../address/place-names.js';
import { readPostalCode } from '../address/postal-code.js';
import type { RawAddress } from '../address/postal-address.js';

const MAX_LENGTH = 400;
const STATE_AND_ZIP = /^(?:([^,]+),\s*([^,\d]+?)|([^,]+?) ([A-Za-z]{2})),? (\d{3,5}(?:-?\d{4})?)$/;
const CODE_AND_CITY = /^((?:[A-Z]{1,2}-)?\d[\d -]{1,8}\d(?: ?[A-Z]{2}(?= ))?) (\p{L}[^,]*)$/u;
/** Their last line is a city, a state and a postal code. */
const WITH_STATE = new Set(['CA', 'AU']);

/** `Norwich, VT 05055`, or the like in `country`: `80331 München`, `London SW1A 2AA`. */
export function splitCityStateZip(text: string, country: string): RawAddress | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const line = text.trim();
  if (country !== 'US') return splitCodeFirst(line, country) ?? splitCodeLast(line, country);
  const found = STATE_AND_ZIP.exec(line);
  if (!found) return undefined;
  return { city: found[1] ?? found[3], state: found[2] ?? found[4], postalCode: found[5] };
}

function isPostalCode(text: string, code: string): boolean {
  const country = countryOf(code);
  const read = readPostalCode(text, country);
  return !!read && !read.repaired && !!country.postalCode?.test(read.value);
}

function splitCodeFirst(line: string, country: string): RawAddress | undefined {
  const [, postalCode = '', city] = CODE_AND_CITY.exec(line) ?? [];
  const isCodeFirst = /%Z.*%C/.test(countryOf(country).layout);
  return isCodeFirst && isPostalCode(postalCode, country) ? { postalCode, city } : undefined;
}

function splitCodeLast(line: string, country: string): RawAddress | undefined {
  const words = line.split(' ');
  const length = [2, 1].find((count) => isPostalCode(words.slice(-count).join(' '), country));
  if (!length || !/%C.*%Z/.test(countryOf(country).layout)) return undefined;
  const postalCode = words.slice(-length).join(' ');
  const place = words.slice(0, -length).join(' ').replace(/,$/, '');
  if (!WITH_STATE.has(country))
    return /^[^,\d]+$/.test(place) ? { city: place, postalCode } : undefined;
  const [, city, state = ''] =
    /^([^,]+), ([^,]+)$/.exec(place) ?? /^([^,]+) (\S+)$/.exec(place) ?? [];
  return stateNamed(state, countryOf(country)) && { city, state, postalCode };
}

/** An address in one cell, in the forms that leave no doubt about which part is which. */
export function splitFullAddress(text: string, country: string): RawAddress | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  return splitMailchimp(text) ?? splitAtCity(text, country);
}

/** Mailchimp puts two spaces between street, second line, city, state, postal code and country. */
function splitMailchimp(text: string): RawAddress | undefined {
  const parts = text.trim().split(/ {2,}/);
  const [city, state, postalCode = '', country = ''] = parts.slice(-4);
  if (parts.length < 5 || !/^[A-Z]{2}$/.test(country) || !/\d/.test(postalCode)) return undefined;
  return { addressLine1: parts.slice(0, -4).join('\n'), city, state, postalCode, country };
}

/** `1 Main St, Apt 2, Norwich, VT 05055`, on one line or several. */
function splitAtCity(text: string, usual: string): RawAddress | undefined {
  const lines = tidyLines(text).filter(Boolean).join('\n');
  // Pieces alternate with their separators, so that the street keeps its own lines.
  const pieces = lines.split(/( ?, ?|\n)/);
  const last = pieces.at(-1) ?? '';
  const named = /\d/.test(last) ? undefined : countryNamed(last)?.code;
  if (named) pieces.splice(-2);
  for (const taken of [1, 3, 5]) {
    if (pieces.length <= taken) break;
    const end = pieces.slice(-taken).filter((_, at) => at % 2 === 0);
    const place = splitCityStateZip(end.join(', '), named ?? usual);
    if (!place) continue;
    const street = pieces.slice(0, -taken - 1).join('');
    // A comma before a bare number is part of the street: `Calle Mayor, 5`.
    const addressLine1 = street.replace(/(?<!^\d+) ?, (?!\d+\w?(,|$))/gm, '\n');
    return { ...place, addressLine1, ...(named && { country: named }) };
  }
  return undefined;
}
