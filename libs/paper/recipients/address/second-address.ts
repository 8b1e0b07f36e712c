import { squash } from '#paper/tables';
import { countryOf } from './countries.js';
import { ADDRESS_PARTS, type AddressPart, type PostalAddress } from './postal-address.js';
import { isFlat, isNumberedStreet, isPoBox } from './recognise-text.js';

/** Google Contacts joins a contact's addresses with this. */
const GOOGLE_SEPARATOR = ':::';
const SEPARATOR = /[,;|]| (?:\/|&|-|and|or|und|oder|et|ou) /i;
/** Unlike a comma, these seldom part the lines of one address, so any kind of street counts. */
const LIST_SEPARATOR = /;| (?:\/|&|and|or) /i;
const STATE_AND_ZIP = /\b([A-Z]{2}),? (\d{5})\b/g;

/** The part that holds a second address, if one does. A street with a box is one address. */
export function secondAddressIn(address: PostalAddress): AddressPart | undefined {
  const joined = ADDRESS_PARTS.find((part) => address[part]?.includes(GOOGLE_SEPARATOR));
  if (joined) return joined;
  const { addressLine1, addressLine2, postalCode } = address;
  const isOneStreet = !addressLine2 || (isFlat(addressLine2) && !addressLine2.includes(','));
  if (isOneStreet && !SEPARATOR.test(addressLine1)) return undefined;
  return holdsTwo(`${addressLine1}, ${addressLine2 ?? ''}`, postalCode)
    ? 'addressLine1'
    : undefined;
}

function holdsTwo(lines: string, postalCode: string): boolean {
  // Each test below needs two numbers or a ZIP code.
  if (!/\d\D+\d/.test(lines) && !/\d{5}/.test(lines)) return false;
  const hasOtherZip = [...lines.matchAll(STATE_AND_ZIP)].some(
    ([, state = '', zip = '']) =>
      countryOf('US').states.get(state)?.postalCodes?.test(zip) && !postalCode.startsWith(zip),
  );
  // A label such as `Home:` may stand before each.
  const pieces = lines
    .split(SEPARATOR)
    .map((piece) => piece.slice(piece.lastIndexOf(':') + 1).trim());
  const hasTwo = (test: (piece: string) => boolean) =>
    new Set(pieces.filter(test).map(squash)).size > 1;
  const listed = lines.split(LIST_SEPARATOR).map((piece) => piece.trim());
  const numbered = listed.filter((piece) => /^\d+[a-z]? \p{L}{3}/iu.test(piece) && !isFlat(piece));
  return hasOtherZip || numbered.length > 1 || hasTwo(isNumberedStreet) || hasTwo(isPoBox);
}
