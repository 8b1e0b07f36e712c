import { tidyLines } from '#paper/tables';
import type { RawAddress } from '../address/postal-address.js';

const MAX_LENGTH = 400;
const STATE_AND_ZIP = /^(?:([^,]+),\s*([^,\d]+?)|([^,]+?) ([A-Za-z]{2})),? (\d{3,5}(?:-?\d{4})?)$/;
const US_AT_END = /, (US|USA|United States(?: of America)?)$/i;

/** `Norwich, VT 05055` */
export function splitCityStateZip(text: string): RawAddress | undefined {
  const found = text.length <= MAX_LENGTH ? STATE_AND_ZIP.exec(text.trim()) : null;
  if (!found) return undefined;
  return { city: found[1] ?? found[3], state: found[2] ?? found[4], postalCode: found[5] };
}

/** An address in one cell, in the two forms that leave no doubt about which part is which. */
export function splitFullAddress(text: string): RawAddress | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  return splitMailchimp(text) ?? splitUsAddress(text);
}

/** Mailchimp puts two spaces between street, second line, city, state, postal code and country. */
function splitMailchimp(text: string): RawAddress | undefined {
  const parts = text.trim().split(/ {2,}/);
  const [city, state, postalCode = '', country = ''] = parts.slice(-4);
  if (parts.length < 5 || !/^[A-Z]{2}$/.test(country) || !/\d/.test(postalCode)) return undefined;
  return { addressLine1: parts.slice(0, -4).join('\n'), city, state, postalCode, country };
}

/** `1 Main St, Apt 2, Norwich, VT 05055`, on one line or several. */
function splitUsAddress(text: string): RawAddress | undefined {
  const parts = tidyLines(text).filter(Boolean).join(', ').replace(US_AT_END, '').split(/ ?, ?/);
  for (const taken of [1, 2, 3]) {
    const place = parts.length > taken && splitCityStateZip(parts.slice(-taken).join(', '));
    if (place) return { ...place, addressLine1: parts.slice(0, -taken).join('\n') };
  }
  return undefined;
}
