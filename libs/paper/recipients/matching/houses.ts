import { fold } from '#paper/tables';
import { canonicalWord } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { plainSpelling } from './names.js';

const setOf = (words: string) => new Set(words.split(/\s+/).map(spelling));

const UNITS = setOf(`unit room whg wohnung app appt appartement apto apartamento dept depto puerta
  ap int interno top bus lok lokal mieszkanie byt daire tur кв квартира lgh lot space spc trlr pmb`);
const LEVELS = setOf('floor level etage og stock piso building bat batiment esc escalier block');
const DIRECTIONS = setOf('north south east west northeast northwest southeast southwest');
const STREET_TYPES =
  setOf(`street avenue boulevard road drive lane court place circle terrace parkway
  highway square trail alley crescent close way grove gardens allee chemin impasse`);
const FILLERS = setOf('no nr number num the of de du des la le del po p o post office д дом');
/** Each begins other names, but is not short for them: Park Ave is not Parker Ave. */
const WHOLE_WORDS =
  setOf(`box park main high mill hill lake wood oak elm ash pine green spring river church king queen
  bridge brook field rose west berg wald bach kirch dorf linden garten feld`);
const OTHER_SHORT_FORMS = new Map([
  ['cl', 'close'],
  ['wy', 'way'],
  ['gdns', 'gardens'],
  ['avda', 'avenida'],
  ['pob', 'box'],
  ['one', '1'],
  ['rue', 'street'],
  ...`eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
    twentieth`
    .split(/\s+/)
    .map((word, index) => [word, `${index + 11}th`] as const),
]);

/** These write flat 2 of house 15 as `2/15` or `2-15`. */
const FLAT_BEFORE_NUMBER = new Set(['AU', 'CA', 'NZ']);
const WORD = /\d+(?:st|nd|rd|th)\b|\d+|[\p{L}\p{M}]+|#/gu;

/** What can be told of a house from its address lines, in whatever order they came. */
export interface House {
  numbers: string[];
  /** The flat or suite, and the letter of `12a`. Empty where none is given. */
  unit: string;
  letter: string;
  /** The words of each line or part of a line, other than those above. */
  parts: { words: string[]; isNumbered: boolean }[];
}

function spelling(word: string): string {
  return plainSpelling(canonicalWord(word));
}

const isNumber = (word = '') => /^\d+$/.test(word);
const isLabel = (word = '') => isNumber(word) || /^[a-z]$/.test(word);

export function houseOf({ addressLine1, addressLine2, country }: PostalAddress): House {
  const house: House = { numbers: [], unit: '', letter: '', parts: [] };
  for (const [index, typed] of [addressLine1, addressLine2 ?? ''].entries()) {
    let line = fold(typed)
      .replace(/['’]|(?<=\d) (?:1[/⁄]2|bis|ter)\b/g, '')
      .replace(/(?<=\p{L}{3})str(?:asse)?\b/gu, ' street')
      .replace(/(?<=\p{L}{3})(?:platz\b|pl\.)/gu, ' place')
      // Polish for flat, after the house's number.
      .replace(/(?<=\d,? )m\.? ?(?=\d)/, '# ')
      .replace(
        /\b(\d+)(?:st|nd|rd|th|er|e|eme|\.)? (floor|fl|etage|og|stock)\b(?!\.? \d+$)/g,
        'floor $1,',
      )
      // `Calle Mayor, 5` and `5, rue Haute` are each one part.
      .replace(/(?<=^\d+[a-z]?),|(?<=^\D+),(?= ?\d+[a-z]?(?:,|$))/g, ' ');
    if (FLAT_BEFORE_NUMBER.has(country))
      line = line.replace(/^(?:unit )?(\w+)[/-](?=\d)/, '# $1, ');
    if (index > 0 && house.numbers.length > 0 && /^(\d+-?[a-z]?|[a-z]-?\d*)$/.test(line)) {
      line = `# ${line}`;
    }
    for (const part of line.split(',')) readPart(part, house);
  }
  return house;
}

function readPart(part: string, house: House): void {
  const words: string[] = [];
  const known = house.numbers.length;
  // A label is read as far as the next space, so that the 1 of `Apt 2 1 Main St` is the house's.
  let labelOf: 'unit' | 'level' | undefined;
  let afterUnit = false;
  for (const chunk of part.split(' ')) {
    let [labelled, previous] = [false, ''];
    for (const typed of chunk.match(WORD) ?? []) {
      const word = OTHER_SHORT_FORMS.get(typed) ?? spelling(typed);
      if (UNITS.has(word)) labelOf = 'unit';
      else if (LEVELS.has(word)) labelOf = 'level';
      else if (labelOf && isLabel(typed)) {
        if (labelOf === 'unit') house.unit += withoutLeadingZeros(typed);
        labelled = true;
      } else if (isNumber(word)) house.numbers.push(withoutLeadingZeros(word));
      else if (isLabel(typed) && isNumber(previous)) house.letter = typed;
      else if (!FILLERS.has(word) && !(afterUnit && isLabel(word))) {
        words.push(word);
        labelOf = undefined;
      }
      previous = typed;
    }
    afterUnit = labelled;
    if (labelled) labelOf = undefined;
  }
  const isNumbered = house.numbers.length > known;
  if (isNumbered || words.length > 0) house.parts.push({ words, isNumbered });
}

const withoutLeadingZeros = (text: string) => text.replace(/^0+(?=\d)/, '');

/** Two spellings of one house share at least one of these: its numbers, or the start of its name. */
export function landmarksOf({ numbers, parts, unit }: House): string[] {
  const names = parts.flatMap(({ words, isNumbered }) => (isNumbered ? [] : words.slice(0, 1)));
  // In `Main St #1`, what looks like a flat is the house.
  return [...numbers, ...names, ...(numbers.length === 0 ? [unit] : [])];
}

/** False only for two homes that clearly differ. Both have the same postal code. */
export function mayBeSameHouse(one: House, other: House): boolean {
  const differ = (a: string, b: string) => a !== '' && b !== '' && a !== b;
  if (differ(one.letter, other.letter)) return false;
  // `Apt 2 B` is read as flat 2, so a letter that only one of them has settles nothing.
  const digits = ({ unit }: House) => unit.replace(/(?<=\d)\D+$/, '');
  if (differ(one.unit, other.unit) && one.unit !== digits(other) && other.unit !== digits(one)) {
    return false;
  }
  if (one.numbers.length === 0 || other.numbers.length === 0) {
    const [a = [], b = []] = [one, other].map(({ parts }) => parts.flatMap(({ words }) => words));
    return mayBeSameStreet(a, b);
  }
  const streets = ({ parts }: House) => parts.filter(({ isNumbered }) => isNumbered);
  return (
    (hasNumbersOf(one, other) || hasNumbersOf(other, one)) &&
    streets(one).some((a) => streets(other).some((b) => mayBeSameStreet(a.words, b.words)))
  );
}

function hasNumbersOf({ numbers }: House, other: House): boolean {
  // Japan's `1-2-3` is not `3-2-1`, but a flat with no label may come before its house or after.
  if (other.numbers.length > 2)
    return ` ${numbers.join(' ')} `.includes(` ${other.numbers.join(' ')} `);
  const left = [...numbers];
  return other.numbers.every((n) => left.includes(n) && left.splice(left.indexOf(n), 1));
}

function mayBeSameStreet(one: string[], other: string[]): boolean {
  for (const kind of [DIRECTIONS, STREET_TYPES]) {
    const [a = [], b = []] = [one, other].map((words) => words.filter((word) => kind.has(word)));
    if (a.length > 0 && b.length > 0 && !a.some((word) => b.includes(word))) return false;
  }
  const [a, b] = [properName(one), properName(other)];
  return a.join('') === b.join('') || isWithin(a, b) || isWithin(b, a);
}

function properName(words: string[]): string[] {
  const name = words.filter((word) => !DIRECTIONS.has(word) && !STREET_TYPES.has(word));
  // North Street has no other name.
  return name.length > 0 ? name : words;
}

const isWithin = (words: string[], others: string[]) =>
  words.every((word) => others.some((other) => shortens(word, other) || shortens(other, word))) ||
  words.includes(others.map((word) => word[0]).join(''));

/** `Gen` shortens General, and `Mtn` Mountain. */
function shortens(short: string, long: string): boolean {
  if (/\d/.test(short) || WHOLE_WORDS.has(short)) return short === long;
  if (long.startsWith(short)) return true;
  if (short[0] !== long[0] || /.[aeiou]/.test(short) || short.length > 4) return false;
  let at = 0;
  return Array.from(short).every((letter) => (at = long.indexOf(letter, at) + 1) > 0);
}
