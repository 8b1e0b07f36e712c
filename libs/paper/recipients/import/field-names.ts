import { wordsOf } from '#paper/tables';
import { ADDRESS_PARTS } from '../address/postal-address.js';

const MAX_LENGTH = 64;
const IDENTIFIER = /^[A-Za-z]\w{0,63}$/;

/** Names that a template already has a value for. */
export const RESERVED_NAMES: ReadonlySet<string> = new Set([
  ...ADDRESS_PARTS,
  'address_line1',
  'address_line2',
  'postal_code',
]);

/** A name that someone chose stays as it is, if a template can say it. */
export const fieldNameOf = (name: string) => (IDENTIFIER.test(name) ? name : snakeCase(name));

/** `Offer Code`, `OfferCode` and `OFFER-CODE` are all `offer_code`; `offerCode` is meant as it is. */
export const fieldNameOfHeader = (header: string) =>
  /^[a-z]/.test(header) ? fieldNameOf(header) : snakeCase(header);

function snakeCase(text: string): string {
  const words = wordsOf(text.slice(0, MAX_LENGTH).replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));
  return words.join('_').replace(/^(?=\d)/, 'field_');
}

/** Takes `phone`, then `phone_2`, so that a repeated header loses no column. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  taken.add(free);
  return free;
}
