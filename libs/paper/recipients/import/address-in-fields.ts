import { LRUCache } from 'lru-cache';
import type { Fault } from '../address/check-address.js';
import type { RawAddress } from '../address/postal-address.js';
import { isBareNumber, isDeliveryLine, isOtherData } from '../address/recognise-text.js';
import { isAboutSomethingElse, isFreeText, meaningsOf, wordsOfHeader } from './header-meanings.js';
import { headerNamed, isOneOf, PREMISES_ROLES } from './header-names.js';
import { isPrinted } from './unprinted-columns.js';

type Test = (value: string) => boolean;

/** By field name, since every recipient of a request has the same few. */
const tests = new LRUCache<string, Test>({ max: 1000, memoMethod: testFor });

/**
 * JSON has no `mapping`, so a field that looks like a missing part of the address rejects its
 * recipient. A name that says whose flat it is, such as `rented_flat`, shows that it is meant.
 */
export function addressPartAmong(
  fields: [string, unknown][],
  address: RawAddress,
): Fault | undefined {
  for (const [name, given] of fields) {
    if (typeof given !== 'string' && typeof given !== 'number') continue;
    const value = String(given).trim();
    if (!value || !tests.memo(name.slice(0, 100))(value) || isPrinted(value, address)) continue;
    const field = `fields.${name}`;
    const message = `${field} looks like part of the address, and would not be printed with it: put it in addressLine2, or give it a name that says whose it is, such as property_unit`;
    return { field, message };
  }
  return undefined;
}

function testFor(name: string): Test {
  const [meaning] = meaningsOf([name]);
  if (meaning && !meaning.group && isOneOf(PREMISES_ROLES, meaning.role)) {
    if (!meaning.vague) return (value) => !isOtherData(value);
    const isNumbered = meaning.rank === 0 && meaning.label !== undefined;
    return (value) => isDeliveryLine(value) || (isNumbered && isBareNumber(value));
  }
  const words = wordsOfHeader(name);
  const saysWhose = words.length > 1 && words.some((word) => word.length > 2 && headerNamed(word));
  return saysWhose || isFreeText(name) || isAboutSomethingElse(name) ? () => false : isDeliveryLine;
}
