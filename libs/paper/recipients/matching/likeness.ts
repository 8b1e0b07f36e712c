import { squash, wordsOf } from '#paper/tables';
import { countryOf } from '../address/countries.js';
import { digest, entryKeysOf, type Dedupe } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { houseOf, landmarksOf, mayBeSameHouse, type House } from './houses.js';
import {
  givenNameFirst,
  isInitial,
  isTitle,
  mayBeSamePerson,
  nameWords,
  peopleIn,
  plainSpelling,
  type Person,
} from './names.js';

// These bound the keys of a name or an address that is a whole paragraph.
const MAX_LANDMARKS = 6;
const MAX_NAME_WORDS = 10;

/**
 * An addressee as the do-not-mail list sees one: when in doubt, two are the same. Look-up keys find
 * the few entries worth comparing, and `isStoppedBy` decides. The keys of entries are stored, so a
 * change to how they are made needs a migration that makes them again.
 */
export class Likeness {
  private readonly house: House;
  private readonly people: Person[];
  private readonly places: string[];

  constructor(private readonly address: PostalAddress) {
    this.house = houseOf(address);
    this.people = peopleIn(address.name || (address.company ?? ''));
    const landmarks = landmarksOf(this.house).slice(0, MAX_LANDMARKS);
    this.places = areasOf(address).flatMap((area) => landmarks.map((mark) => `${area}|${mark}`));
  }

  /** An entry shares at least one of these with everyone that it stops. */
  lookupKeys(accountId: string, scope: Dedupe): string[] {
    // Numbers in a name are never spelled another way, and keep `Tenant 1` apart from `Tenant 2`.
    const names = this.people.flatMap(({ words }) => {
      const numbers = words.filter((word) => /^\d+$/.test(word)).join();
      const spelled = words.filter((word) => words.length === 1 || !isInitial(word));
      return spelled.map((word) => `${word}|${numbers}`);
    });
    const ends = scope === 'address' ? [''] : [...new Set(names)].slice(0, MAX_NAME_WORDS);
    const keys = this.places.flatMap((place) => ends.map((end) => `${accountId}|${place}|${end}`));
    return [...new Set(keys)].map(digest);
  }

  isStoppedBy(entry: Likeness, scope: Dedupe): boolean {
    const [ours, theirs] = [postalAreaOf(this.address), postalAreaOf(entry.address)];
    if (ours && theirs && ours !== theirs) return false;
    if (!mayBeSameHouse(this.house, entry.house)) return false;
    return (
      scope === 'address' ||
      this.people.some((one) => entry.people.some((other) => mayBeSamePerson(one, other)))
    );
  }
}

const postalAreaOf = ({ country, postalCode }: PostalAddress) =>
  country === 'US' ? postalCode.slice(0, 5) : squash(postalCode);

/** Where a postal code is optional, one of two spellings may lack it, so the town counts too. */
function areasOf(address: PostalAddress): string[] {
  const code = postalAreaOf(address);
  const needsCode = code !== '' && countryOf(address.country).needsPostalCode;
  const town = needsCode ? [] : [plainSpelling(wordsOf(address.city)[0] ?? '')];
  return [...(code ? [code] : []), ...town].map((area) => `${address.country}|${area}`);
}

/**
 * An erased entry has only the hash of its own spelling, so it cannot be compared. These are the
 * hashes of the plainer ways to write this addressee, one of which it is likely to be.
 */
export function plainerEntryKeys(address: PostalAddress): string[] {
  const { name, addressLine1: first, addressLine2: second } = address;
  const words = nameWords(givenNameFirst(name)).filter((word) => !isTitle(word));
  const names = new Set([name, words.join(' ')]);
  if (words.length > 2) names.add(`${words[0] ?? ''} ${words.at(-1) ?? ''}`);
  const streets = second ? [`${first} ${second}`, `${second} ${first}`, first, second] : [first];
  return streets.flatMap((addressLine1) =>
    [...names].flatMap((name) =>
      Object.values(entryKeysOf({ ...address, name, addressLine1, addressLine2: null })),
    ),
  );
}
