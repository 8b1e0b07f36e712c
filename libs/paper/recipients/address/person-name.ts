import { squash, wordsOf } from '#paper/tables';

/** A name as columns give it. A part that is missing is ''. */
export interface NameParts {
  whole: string;
  title: string;
  initials: string;
  first: string;
  middle: string;
  particle: string;
  last: string;
  suffix: string;
}

export const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]/u;
const HANGUL = /\p{sc=Hangul}/u;
/** These put the family name first in Latin letters too. */
const FAMILY_NAME_FIRST = new Set(['HU', 'VN']);
const CHINESE_SPEAKING = new Set(['CN', 'TW', 'HK', 'MO', 'SG']);

export const joined = (separator: string, ...parts: string[]) =>
  parts.filter(Boolean).join(separator);

/** Whether `text` has `part` as whole words: `Jansen` does not hold `Jan`. */
export function holds(text: string, part: string): boolean {
  if (EAST_ASIAN.test(part)) return squash(text).includes(squash(part));
  return ` ${wordsOf(text).join(' ')} `.includes(` ${wordsOf(part).join(' ')} `);
}

/** The name for an envelope, in the order of its script or country, with no part said twice. */
export function personName(parts: NameParts, country: string): string {
  const { whole, first, last } = parts;
  // A whole name that only joins the first and the last knows less than the columns do.
  const isJoined = whole && first && last && squash(whole) === squash(first + last);
  const name = whole && !isJoined ? completed(parts) : fromParts(parts, country);
  if (!name) return '';
  const [title, suffix] = [unlessIn(name, bareTitle(parts)), unlessIn(name, parts.suffix)];
  return title && EAST_ASIAN.test(title)
    ? joined(' ', name, suffix, title)
    : joined(' ', title, name, suffix);
}

/** A `Salutation` of `Mr. Lee` has the last name too. */
const bareTitle = ({ title, last }: NameParts) =>
  last && title.endsWith(` ${last}`) ? title.slice(0, -last.length - 1) : title;

const unlessIn = (text: string, part: string) => (part && holds(text, part) ? '' : part);

/** Beside initials or a particle, a column headed `Name` often holds only the last name. */
function completed({ whole, initials, middle, particle }: NameParts): string {
  if (unlessIn(whole, middle) && /^[^ ,]+ [^ ,]+$/.test(whole))
    return whole.replace(' ', () => ` ${middle} `);
  if (!initials && !particle) return whole;
  const [start = '', ...rest] = wordsOf(whole);
  const hasGivenName = rest.length > 0 && start.startsWith(squash(initials).charAt(0));
  return joined(' ', hasGivenName ? '' : initials, unlessIn(whole, particle), whole);
}

function fromParts(parts: NameParts, country: string): string {
  const { first, particle, last } = parts;
  const middle = parts.middle || furtherInitials(parts);
  const family = joined(' ', unlessIn(last, particle), last);
  if (EAST_ASIAN.test(last) && EAST_ASIAN.test(first)) {
    const isUnspaced = HANGUL.test(last) || CHINESE_SPEAKING.has(country);
    return joined(isUnspaced ? '' : ' ', family, middle, first);
  }
  const given = first || parts.initials;
  if (!FAMILY_NAME_FIRST.has(country)) return joined(' ', given, middle, family);
  return country === 'VN' ? joined(' ', family, middle, given) : joined(' ', family, given, middle);
}

/** The initials that the names do not already spell out: `P.` of `J.P.` for Jan Berg. */
function furtherInitials({ initials, first, last }: NameParts): string {
  if (!initials || !first) return '';
  const firstLetters = (name: string) =>
    wordsOf(name).reduce((all, word) => all + word.charAt(0), '');
  const letters = squash(initials);
  if ([firstLetters(first), firstLetters(`${first} ${last}`)].includes(letters)) return '';
  return letters.startsWith(squash(first).charAt(0)) ? initials.replace(/^.[. ]*/u, '') : initials;
}
