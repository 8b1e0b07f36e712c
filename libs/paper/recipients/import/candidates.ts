import {
  isBareNumber,
  isCompassPoint,
  isFlat,
  isNameParticle,
  isNameSuffix,
  isNeverPostal,
  isOtherData,
  isPoBox,
} from '../address/recognise-text.js';
import { cellValue } from '../fields/cell-values.js';
import type { HeadedTable } from './find-header.js';
import { isKnownGroup, meaningsOf, type Meaning } from './header-meanings.js';
import { isOneOf, PLACE_ROLES, PREMISES_ROLES, STREET_ROLES, type Role } from './header-names.js';
import type { Assignments } from './mapping.js';

/** A column that may be part of an address. */
export interface Candidate extends Meaning {
  column: number;
  /** Its filled cells in the first rows. */
  values: string[];
  /** `mapping` gave it its role. */
  mapped: boolean;
}

/** The group of a street that only `mapping` knows to be one. */
const MAPPED_GROUP = '#mapped';

export const isStreet = ({ role }: Candidate) => isOneOf(STREET_ROLES, role);
export const isPremises = ({ role }: Candidate) => isOneOf(PREMISES_ROLES, role);
export const isPlace = ({ role }: Candidate) => isOneOf(PLACE_ROLES, role);

/** True of no values at all, since a column may be filled only further down. */
export const mostly = (values: string[], test: (value: string) => boolean) =>
  values.filter(test).length * 2 >= values.length;

/** The columns that name a part. One that stays `vague` is in doubt, and is not printed. */
export function candidatesOf({ headers, sample }: HeadedTable, given: Assignments): Candidate[] {
  const candidates = meaningsOf(headers).flatMap((meaning, column): Candidate[] => {
    const values = sample.map(({ cells }) => cellValue(cells[column])).filter(Boolean);
    const role = given.roles.get(column);
    if (role) {
      const group = meaning?.group ?? (isOneOf(STREET_ROLES, role) ? MAPPED_GROUP : '');
      const label = meaning?.role === role ? meaning.label : undefined;
      return [{ role, group, label, rank: 0, vague: false, column, values, mapped: true }];
    }
    if (!meaning || given.absent.has(meaning.role)) return [];
    const candidate = { ...meaning, column, values, mapped: false };
    // A street that is only a merge field still tells whose the columns beside it are.
    if (given.fieldNames.has(column) && !isStreet(candidate)) return [];
    return isContradicted(candidate) ? [] : [candidate];
  });
  return candidates.map((one) => settleByNeighbours(one, candidates));
}

/** `Address` may head email addresses, and `PO Box` a yes or no. */
function isContradicted(candidate: Candidate): boolean {
  const { values, group } = candidate;
  if (values.length === 0 || !(isStreet(candidate) || isPremises(candidate))) return false;
  if (!isStreet(candidate) || !group || isKnownGroup(group)) return values.every(isNeverPostal);
  return values.every(
    (value) => isOtherData(value) || !/\p{L}/u.test(value) || !/[\d ]/.test(value),
  );
}

function settleByNeighbours(candidate: Candidate, all: Candidate[]): Candidate {
  const { role, column, values, vague, mapped } = candidate;
  const before = all.find((other) => other.column === column - 1)?.role;
  // `Main,St,N` has its direction last.
  if (role === 'streetPrefix' && !mapped && before === 'streetType')
    return { ...candidate, role: 'streetSuffix', vague: vague && !mostly(values, isCompassPoint) };
  // After `Hausnummer`, a short `Zusatz` is the `a` of 5a.
  const isShort = values.length > 0 && values.every((value) => value.length <= 3);
  if (role === 'addressLine2' && candidate.rank > 0 && before === 'houseNumber' && isShort)
    return { ...candidate, role: 'houseNumberSuffix' };
  if (!vague) return candidate;
  if (role === 'nameTitle' && values.length > 0 && mostly(values, isNameParticle))
    return { ...candidate, role: 'nameParticle', vague: false };
  const settled =
    role === 'nameSuffix' ? suffixRole(candidate, before) : fits(candidate, all) && role;
  // A title stays vague, as each of its values is judged by itself.
  return settled ? { ...candidate, role: settled, vague: false } : candidate;
}

/** `Suffix` belongs to what it follows. */
function suffixRole({ values, rank }: Candidate, before?: Role): Role | undefined {
  if (values.length > 0 && mostly(values, isNameSuffix)) return 'nameSuffix';
  if (rank > 0) return undefined;
  if (before === 'lastName') return 'nameSuffix';
  if (before === 'houseNumber') return 'houseNumberSuffix';
  return before === 'addressLine1' ? 'streetType' : undefined;
}

function fits(candidate: Candidate, all: Candidate[]): boolean {
  const { role, column, values } = candidate;
  // `MI` may be miles.
  if (role === 'middleName')
    return all.some((other) => other.role === 'firstName' && other.column === column - 1);
  if (!isPremises(candidate)) return false;

  const street = all.find((other) => isStreet(other) && isBeside(column, other.column, all));
  const isInside = standsInside(column, all);
  if (role === 'houseNumber') return !!street && isHouseNumber(candidate, street);
  if (role === 'streetPrefix' || role === 'streetSuffix')
    return !!street && mostly(values, isCompassPoint);
  if (isInside || role === 'locality') return isInside;
  const isNumber = (value: string) => isBareNumber(value) || isFlat(value) || isPoBox(value);
  return !!street && (role === 'building' || mostly(values, isNumber));
}

/** Nothing but other parts of the street stands between the two. */
function isBeside(one: number, other: number, all: Candidate[]): boolean {
  const [from, to] = [Math.min(one, other), Math.max(one, other)];
  const between = all.filter(({ column }) => column > from && column < to);
  return between.length === to - from - 1 && between.every(isPremises);
}

/** Between a street and the city or postal code that follows it. */
export function standsInside(column: number, all: Candidate[]): boolean {
  const ends = all.filter((one) => isStreet(one) || isPlace(one));
  const before = ends.findLast((one) => one.column < column);
  const after = ends.find((one) => one.column > column);
  return !!before && !!after && isStreet(before) && isPlace(after);
}

/** `No.` numbers the rows or the customers if the streets have numbers of their own. */
function isHouseNumber({ column, values }: Candidate, street: Candidate): boolean {
  const numbered = street.values.filter((text) =>
    /^\d+[a-z]?,? \D+$|^\D+ \d+ ?[a-z]?$/i.test(text),
  );
  if (numbered.length * 2 > street.values.length) return false;
  const countsRows =
    column === 0 && values.length > 1 && values.every((n, at) => n === String(at + 1));
  return !countsRows && !values.some((value) => value.length > 8 && isOtherData(value));
}
