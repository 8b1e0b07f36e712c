import { fold, squash, tidyLines, wordsOf } from '#paper/tables';
import { EAST_ASIAN, holds, joined } from './person-name.js';
import { isBareNumber, isCareOf } from './recognise-text.js';

/** What stands between the name and the city. A part that is missing is ''. */
export interface StreetParts {
  /** What continues the name or the company, as under `Name 2`. */
  nameLines: string;
  attention: string;
  careOf: string;
  flat: string;
  building: string;
  number: string;
  numberSuffix: string;
  prefix: string;
  street: string;
  type: string;
  suffix: string;
  /** The second and later lines, in the order given. */
  lines: string[];
  poBox: string;
  locality: string;
}

const countries = (codes: string) => new Set(codes.split(/\s+/));

const NUMBER_FIRST =
  countries(`US CA AS FM GU MH MP PR UM VI AG AI BB BM BS BZ DM FK GD GY JM KN KY LC
  MS TC TT VC VG GB GG GI IE IM JE MT FR LU MC AD BL GF GP MF MQ NC PF PM RE TF WF YT AU NZ CC CK CX FJ NF
  NR NU PG TK TO TV AE AM AZ BD BH BN HK IN IQ JP KH LA LB LK MM MV MY OM PH PK SA SG TH TM VN YE BF BJ CD
  CG CI DJ DZ EG GA GH GM GN KE LS MA MG MR MU MW NA NE NG RW SC SH SL SN TG TN TZ UG ZA ZM ZW XK`);
const COMMA_BEFORE_NUMBER = countries('BR BY KG KZ MD MZ RU UA');
const SLASH_BETWEEN_NUMBERS = countries('AT CZ IT PL SK');
/** These name the flat and the building above the street. */
const FLAT_FIRST =
  countries(`GB GG IM JE GI IE AU NZ ZA IN PK LK HK MY PH KE NG AE FR MC LU GF GP MQ RE YT
  DE CH`);
/** `rue Pasteur`, not `Pasteur Street`. */
const TYPE_FIRST = countries('FR MC LU BE CH GF GP MQ RE YT ES IT PT BR MX AR CL CO PE RO PL');
const ATTENTION: Record<string, string | undefined> = {
  AT: 'z. Hd.',
  CH: 'z. Hd.',
  DE: 'z. Hd.',
  FR: 'À l’attention de',
  NL: 'T.a.v.',
};
/** Beside only these words, a number is the street's name: `8 Mile Road`, `Straße 17`. */
const GENERIC_WORDS = new Set(
  `mile road rd street st avenue ave lane highway hwy route n s e w north south east west strasse str
   weg calle carrera avenida rua via rue plein`.split(/\s+/),
);

/** The two stored lines, which print in this order. Both are '' if nothing says where to deliver. */
export function streetLines(parts: StreetParts, country: string): [string, string] {
  const { nameLines, attention, careOf, flat, poBox } = parts;
  const lines = parts.lines.filter(Boolean);
  let { building, locality } = parts;
  let street = streetName(parts, country);
  // Where a street has no name, the number counts in the building or the village.
  if (!street && parts.number) {
    if (building && !EAST_ASIAN.test(locality + building)) [street, building] = [building, ''];
    else if (locality) [street, locality] = [locality, ''];
  }
  // A Japanese file may give the whole of `千代田1-1` as the number.
  if (!street && !building && !poBox && !EAST_ASIAN.test(parts.number)) return ['', ''];
  street = withNumber(street, houseNumber(parts, country), country);
  const isAlone = !(nameLines || attention || careOf || flat || building || poBox || locality);
  if (isAlone) return plainLines(street, lines);

  const isNative = EAST_ASIAN.test(street + building);
  const isFlatFirst = (FLAT_FIRST.has(country) || !street) && !isNative;
  const isLocalityFirst = isNative || country === 'DE';
  const given = [street, ...lines];
  const unsaid = (...texts: string[]) =>
    texts.filter((text) => text && !given.some((line) => repeats(line, text)));

  const above = [
    ...unsaid(
      nameLines,
      labelled(attention, ATTENTION[country] ?? 'Attn:'),
      labelled(careOf, 'c/o'),
    ),
    ...(isLocalityFirst ? unsaid(locality) : []),
    ...(isFlatFirst ? unsaid(flat, building) : []),
  ];
  const below = [
    ...unlessRepeated(street, lines),
    ...(isFlatFirst ? [] : unsaid(building, flat)),
    // The post delivers to whichever of a street and a box is nearer to the city.
    ...unsaid(poBox),
    ...(isLocalityFirst ? [] : unsaid(locality)),
  ];
  if (above.length > 0) return [above.join(', '), joined('\n', street, ...below)];
  const [first = '', ...rest] = [street, ...below].filter(Boolean);
  return [first, rest.join('\n')];
}

/** The same, for a street that has only further lines with it. */
export const plainLines = (street: string, lines: string[]): [string, string] =>
  street ? [street, unlessRepeated(street, lines).join('\n')] : ['', ''];

const unlessRepeated = (street: string, lines: string[]) =>
  lines.filter((line) => line && !repeats(street, line));

const labelled = (name: string, label: string) =>
  !name || isCareOf(name) ? name : `${label} ${name}`;

/**
 * Whether `line` already says `part`, as a piece of its own or, for a flat, at its end. Words inside
 * the street do not count: `Mill Hill Road` does not say `Mill Hill`, nor `Mill Lane 2` flat `2`.
 */
function repeats(line: string, part: string): boolean {
  // Most lines lack the part's last digit, which is quicker to see than its words are.
  const end = part.slice(-1);
  if (/\d/.test(end) && !fold(line).includes(end)) return false;
  // The 5 of `Calle Mayor, 5` is the house's, though a flat may have the same.
  if (/^\d/.test(part) && isBareNumber(part) && !/\d\D+\d/.test(line)) return false;
  const wanted = wordsOf(part).join(' ');
  const pieces = tidyLines(line).flatMap((one) => [one, ...one.split(',')]);
  if (pieces.some((piece) => wordsOf(piece).join(' ') === wanted)) return true;
  const isLabelledNumber = /^\D/.test(wanted) && wanted.includes(' ') && /\d/.test(wanted);
  return isLabelledNumber && holds(line, part);
}

function streetName({ prefix, street, type, suffix }: StreetParts, country: string): string {
  if (!street || !(prefix || type || suffix)) return street;
  const words = wordsOf(street);
  // `Court` and `Court` make Court Court, so only a name of several words can hold its own type.
  const unlessAt = (index: number, part: string) =>
    words.length > 1 && words.at(index) === squash(part) ? '' : part;
  const typed = TYPE_FIRST.has(country)
    ? [unlessAt(0, type), street]
    : [street, unlessAt(-1, type)];
  return joined(' ', unlessAt(0, prefix), ...typed, unlessAt(-1, suffix));
}

function houseNumber({ number, numberSuffix }: StreetParts, country: string): string {
  if (!number || !numberSuffix) return number || numberSuffix;
  if (/^(\p{L}|[-/].*)$/u.test(numberSuffix)) return number + numberSuffix;
  if (!/^\d+$/.test(numberSuffix)) return `${number} ${numberSuffix}`;
  return `${number}${SLASH_BETWEEN_NUMBERS.has(country) ? '/' : '-'}${numberSuffix}`;
}

function withNumber(street: string, number: string, country: string): string {
  if (!number || !street) return street || number;
  // A suffix whose number is in the street's own cell goes with that number.
  if (!/\d/.test(number) && number.length <= 3 && /^\d+ /.test(street))
    return street.replace(/^\d+/, (own) => `${own} ${number}`);
  if (EAST_ASIAN.test(street)) return street.endsWith(number) ? street : `${street} ${number}`;

  const isFirst = NUMBER_FIRST.has(country) || (country === 'IL' && /[a-z]/i.test(street));
  if (hasNumber(street, number, isFirst)) return street;
  // A house with a name has it where others have their number.
  if (isFirst) return `${number}${/\d/.test(number) ? ' ' : ', '}${street}`;
  return `${street}${COMMA_BEFORE_NUMBER.has(country) ? ', ' : ' '}${number}`;
}

/** Only where the country writes the number: the 8 of `rue du 8 Mai 1945` is not the house's. */
function hasNumber(street: string, number: string, isFirst: boolean): boolean {
  const [text, wanted] = [fold(street).replaceAll(',', ''), fold(number)];
  if (!(isFirst ? text.startsWith(`${wanted} `) : text.endsWith(` ${wanted}`))) return false;
  const name = isFirst ? text.slice(wanted.length) : text.slice(0, -wanted.length);
  return !wordsOf(name).every((word) => GENERIC_WORDS.has(word));
}
