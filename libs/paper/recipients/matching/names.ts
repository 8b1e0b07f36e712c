import { fold } from '#paper/tables';
import { UNSPACED_SCRIPT } from '../address/keys.js';

const setOf = (words: string) => new Set(words.trim().split(/\s+/));

const MALE_TITLES = setOf(
  'mr mister master sir herr herrn monsieur senor signor dhr heer meneer pan',
);
const FEMALE_TITLES = setOf(`mrs ms miss dame frau madame mme mlle mademoiselle senora sra srta
  signora mevr mevrouw mw pani`);
const OTHER_TITLES = setOf(`mx dr doctor prof professor rev revd reverend hon capt med ing dipl dott
  sig ssa attn attention`);
/** Words that say nothing about which member of a household is meant. */
const FILLERS =
  setOf(`jr sr ii iii iv esq phd md dds cpa the family familie famille familia famiglia
  fam household eheleute van von der den de del della di da du la le ten ter zu
  inc incorporated llc llp ltd limited plc corp corporation co company gmbh kg bv sarl sas srl`);

const PLAIN_LETTERS: Record<string, string> = {
  ø: 'o',
  œ: 'o',
  æ: 'a',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ё: 'е',
};

// A name that begins another, as Chris does Christopher, needs no entry.
const NICKNAMES = new Map(
  `robert bob bobby robbie, william bill billy liam, richard dick rick ricky, james jim jimmy jamie,
   john jack johnny jon, michael mike mick, thomas tom tommy, david dave, joseph joe joey,
   charles charlie chuck, edward ted eddie ned, anthony tony, andrew andy drew, stephen steve steven,
   nicholas nick, henry harry hank, lawrence larry, elizabeth liz beth betty betsy lizzie elisabeth,
   margaret peggy maggie meg, katherine kate katie kathy cathy catherine kathryn, susan sue susie,
   jennifer jenny, patricia patty trish, rebecca becky, deborah debbie debra, victoria vicky,
   ann annie anne anna`
    .split(',')
    .flatMap((group) => {
      const names = [...setOf(group)].map(plainSpelling);
      return names.map((name) => [name, names[0]] as const);
    }),
);

const UNSPACED_TITLE = /(?:様|さま|さん|殿|御中|先生|女士|小姐|님|귀하)$/;
const AND = /\s*[&+/;]\s*|\s(?:and|or|und|u\.|et|en|och|og)\s/i;
/** In capitals, each of these is an initial. */
const ONE_LETTER_AND = /\s[eyi]\s(?=\p{Lu})/u;

/** One of the people that a name may stand for. */
export interface Person {
  /** The given name first, where that can be told. A single word is taken for a surname. */
  words: string[];
  sex?: 'male' | 'female';
}

/** The same for `Müller`, `Mueller` and `Muller`, and for `Søren` and `Soeren`. Takes folded text. */
export function plainSpelling(folded: string): string {
  return folded
    .replace(/[øœæłđıё]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/(?<=[aou])e+|(?<=a)a+/g, '');
}

export const isTitle = (word: string) =>
  MALE_TITLES.has(word) || FEMALE_TITLES.has(word) || OTHER_TITLES.has(word);

export const isInitial = (word: string) => word.length === 1 && !/\d/.test(word);

export const sexOf = (words: string[]): Person['sex'] => {
  if (words.some((word) => MALE_TITLES.has(word))) return 'male';
  return words.some((word) => FEMALE_TITLES.has(word)) ? 'female' : undefined;
};

/** Folded words, with `O'Brien` and `Mc Donald` as one each. */
export const nameWords = (name: string): string[] =>
  fold(name)
    .replace(/['’ʼ`´]|(?<=\bma?c) /g, '')
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** `Lee, Ann` as `Ann Lee`. The letters in `Ann Lee, PhD` and `A Lee, MBA` are no given name. */
export function givenNameFirst(name: string): string {
  const [surname = '', given = '', ...rest] = name.split(',');
  if (!given) return name;
  const isLetters = / .*\p{Ll}/u.test(surname) && /^[A-Z]{2,5}$/.test(given.trim());
  if (isLetters) return surname;
  const isSuffix = nameWords(given).every((word) => FILLERS.has(word));
  return isSuffix ? name : [given, surname, ...rest].join(' ');
}

/** Everyone that a name may stand for: `Ann & Bob Lee` is Ann Lee and Bob Lee, and `The Lees` any Lee. */
export function peopleIn(name: string): Person[] {
  if (UNSPACED_SCRIPT.test(name))
    return name
      .split(/[&・、/]/)
      .concat(name)
      .map(unspacedPerson);
  const family = /^the (\S+?)(e?s)$/i.exec(name);
  if (family) return ['', 'e', family[2]].map((end) => personOf(`${family[1] ?? ''}${end ?? ''}`));
  const parts = givenNameFirst(name)
    .split(AND)
    .flatMap((part) => part.split(ONE_LETTER_AND))
    .map(personOf);
  const surname = parts.findLast(({ words }) => words.length > 0)?.words.at(-1);
  if (surname === undefined) return [];
  // `Mr & Mrs Bob Lee` does not say what she is called.
  if (parts.some(({ words }) => words.length === 0)) return [{ words: [surname] }];
  return parts.map((part) =>
    part.words.includes(surname) ? part : { ...part, words: [...part.words, surname] },
  );
}

/** Its characters in a fixed order, as the family name may be first or last with no space to show it. */
function unspacedPerson(name: string): Person {
  const characters = Array.from(nameWords(name).join('').replace(UNSPACED_TITLE, ''));
  return { words: [characters.sort().join('')] };
}

function personOf(name: string): Person {
  const all = nameWords(name);
  // Le, Pan and Master are surnames too, which is likely if they come last.
  const isSurname = (index: number) =>
    index === all.length - 1 && index > 0 && /^(le|du|di|pan|master)$/.test(all[index] ?? '');
  const words = all.filter(
    (word, index) => isSurname(index) || !(isTitle(word) || FILLERS.has(word)),
  );
  // `Lee A M` has its surname first.
  if (words.length > 1 && words.slice(1).every(isInitial)) words.push(...words.splice(0, 1));
  return { words: words.map(plainSpelling), sex: sexOf(all.slice(0, -1)) };
}

/** False only for two people who clearly differ. */
export function mayBeSamePerson(one: Person, other: Person): boolean {
  const [short, long] = one.words.length <= other.words.length ? [one, other] : [other, one];
  const spelledOut = short.words.filter((word) => !isInitial(word));
  const isWithin = short.words.every((word) => long.words.includes(word));
  if (spelledOut.length > 1 && spelledOut.every((word) => long.words.includes(word))) return true;
  if (one.sex && other.sex && one.sex !== other.sex) return false;
  if (short.words.length === 1) return isWithin;
  return orders(short).some((a) => orders(long).some((b) => agree(a, b)));
}

/** `Lee Ann` may have its surname first. */
const orders = ({ words }: Person) => (words.length === 2 ? [words, words.toReversed()] : [words]);

function agree([given = '', ...rest]: string[], [otherGiven = '', ...otherRest]: string[]) {
  const endsWithin = (words: string[], others: string[]) => {
    const last = words.at(-1) ?? '';
    return !isInitial(last) && others.includes(last);
  };
  if (!endsWithin(rest, otherRest) && !endsWithin(otherRest, rest)) return false;
  return (
    given.startsWith(otherGiven) ||
    otherGiven.startsWith(given) ||
    (NICKNAMES.get(given) ?? given) === (NICKNAMES.get(otherGiven) ?? otherGiven)
  );
}
