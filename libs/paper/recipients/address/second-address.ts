import { squash } from '#paper/tables';
import { countryOf } from './countries.js';
import { ADDRESS_PARTS, type AddressPart, type PostalAddress } from './postal-address.js';
import { isNumberedStreet, isPoBox } from './recognise-text.js';

/** Google Contacts joins a contact's addresses with this. */
const GOOGLE_SEPARATOR = ':::';
const SEPARATOR = /[,;|]| (?:\/|&|-|and|or|und|oder|et|ou) /i;
const STATE_AND_ZIP = /\b([A-Z]{2}),? (\d{5})\b/g;

/** The part that holds a second address, if one does. A street with a box is one address. */
export function secondAddressIn(address: PostalAddress): AddressPart | undefined {
  const joined = ADDRESS_PARTS.find((part) => address[part]?.includes(GOOGLE_SEPARATOR));
  if (joined) return joined;
  const { addressLine1, addressLine2, postalCode } = address;
  if (!addressLine2 && !SEPARATOR.test(addressLine1)) return undefined;
  return holdsTwo(`${addressLine1}, ${addressLine2 ?? ''}`, postalCode)
    ? 'addressLine1'
    : undefined;
}

function holdsTwo(lines: string, postalCode: string): boolean {
  const hasOtherZip = [...lines.matchAll(STATE_AND_ZIP)].some(
    ([, state = '', zip = '']) =>
      countryOf('US').states.get(state)?.postalCodes?.test(zip) && !postalCode.startsWith(zip),
  );
  // A label such as `Home:` may stand before each.
  const pieces = lines.split(SEPARATOR).map((piece) => piece.replace(/^.*:/, '').trim());
  const hasTwo = (test: (piece: string) => boolean) =>
    new Set(pieces.filter(test).map(squash)).size > 1;
  return hasOtherZip || hasTwo(isNumberedStreet) || hasTwo(isPoBox);
}
