import { fold, isBlank } from '#paper/tables';
import { invalid } from '#platform/errors';
import { countryOf } from '../address/countries.js';
import type { HeadedTable } from './find-header.js';
import { meaningOf, ROLES, type Meaning, type Role } from './header-names.js';
import { splitFullAddress } from './joined-address.js';
import { listed, type Assignments } from './mapping.js';

export type RoleColumns = Partial<Record<Role, number>>;

interface Candidate extends Meaning {
  column: number;
  filled: boolean;
}

const PERSONAL: Role[] = ['name', 'firstName', 'middleName', 'lastName', 'nameSuffix', 'company'];

/** Gives each part of the address its column. What `mapping` settles is never second-guessed. */
export function assignRoles(file: HeadedTable, given: Assignments): RoleColumns {
  const roles: RoleColumns = {};
  for (const [role, column] of given.roles) if (column !== null) roles[role] = column;
  const candidates = candidatesOf(file, given);

  // The street decides which of a contact's addresses is meant, and the other parts follow it.
  const streets = candidates.filter(({ role }) => role === 'addressLine1');
  roles.addressLine1 ??= roles.fullAddress === undefined ? choose(streets, file) : undefined;
  const group = meaningOf(file.headers[roles.addressLine1 ?? -1] ?? '')?.group ?? '';
  for (const role of ROLES) {
    if (role === 'addressLine1' || (role === 'fullAddress' && roles.addressLine1 !== undefined))
      continue;
    const fitting = candidates.filter(
      (candidate) => canBe(role, candidate, roles) && fits(candidate, roles, file),
    );
    roles[role] ??= choose(inGroup(fitting, group), file);
  }

  settleName(roles, file, given);
  settlePlace(roles, file);
  return roles;
}

function candidatesOf({ headers, sample }: HeadedTable, given: Assignments): Candidate[] {
  const taken = new Set([...given.roles.values(), ...given.fieldNames.keys()]);
  return headers.flatMap((header, column) => {
    const meaning = meaningOf(header);
    if (!meaning || taken.has(column) || given.roles.has(meaning.role)) return [];
    return [{ ...meaning, column, filled: sample.some(({ cells }) => !isBlank(cells[column])) }];
  });
}

/** A `Suite` column beside an `Address 2` must reach the envelope too. */
function canBe(wanted: Role, { role, column }: Candidate, roles: RoleColumns): boolean {
  if (role === wanted) return true;
  return wanted === 'addressLine3' && role === 'addressLine2' && column !== roles.addressLine2;
}

/** A column headed only `No.` or `Unit` belongs to the address if it stands beside the street. */
function fits({ role, weak, column }: Candidate, roles: RoleColumns, { headers }: HeadedTable) {
  // `Suffix` may also be a street's, and `MI` miles.
  if (weak && role === 'nameSuffix') return column - 1 === roles.lastName;
  if (weak && role === 'middleName') return column - 1 === roles.firstName;
  const vague = (weak && role === 'houseNumber') || fold(headers[column] ?? '') === 'unit';
  const street = [roles.addressLine1, roles.houseNumber, roles.addressLine2];
  // The first column numbers the rows.
  return !vague || (column > 0 && street.some((other = NaN) => Math.abs(column - other) === 1));
}

/** A billing city never completes a shipping street. */
function inGroup(candidates: Candidate[], group: string): Candidate[] {
  const own = candidates.filter((candidate) => candidate.group === group);
  if (own.length > 0) return own;
  const plain = candidates.filter((candidate) => candidate.group === '');
  if (plain.length > 0) return plain;
  return candidates.filter(
    ({ role }) => PERSONAL.includes(role) || (group === '' && isEssential(role)),
  );
}

const isEssential = (role: Role) =>
  ['city', 'state', 'postalCode', 'country', 'fullAddress'].includes(role);

function choose(candidates: Candidate[], { headers }: HeadedTable): number | undefined {
  const prefer = (some: Candidate[], test: (candidate: Candidate) => boolean) =>
    some.some(test) ? some.filter(test) : some;
  const [first, ...others] = prefer(
    prefer(candidates, ({ filled }) => filled),
    ({ weak }) => !weak,
  );
  if (!first?.filled || others.length === 0) return first?.column;

  const { role, column } = first;
  const header = headers[column] ?? '';
  const names = [first, ...others].map(
    (one) => `"${headers[one.column] ?? ''}" (column ${one.column + 1})`,
  );
  const example = { [role]: headers.lastIndexOf(header) === column ? header : column + 1 };
  throw invalid(
    'mapping',
    `${names.join(' and ')} could each be ${role}: choose with mapping, such as ${JSON.stringify(example)}`,
  );
}

/**
 * `Name` is the whole name only if it holds the part that another column gives. Otherwise it is the
 * missing part, as beside `Vorname` or `Apellidos`, or it names something else, such as an order.
 */
function settleName(roles: RoleColumns, { sample }: HeadedTable, given: Assignments): void {
  const { name, firstName, lastName } = roles;
  const known = lastName ?? firstName;
  if (name === undefined || known === undefined || given.roles.has('name')) return;

  const pairs = sample
    .map(({ cells }) => ({ whole: fold(cells[name] ?? ''), part: fold(cells[known] ?? '').trim() }))
    .filter(({ part }) => part);
  const isWhole =
    pairs.filter(({ whole, part }) => whole.includes(part)).length * 2 >= pairs.length;
  if (isWhole && !(given.roles.has('firstName') && given.roles.has('lastName'))) return;
  roles.name = undefined;
  roles.firstName ??= name;
  roles.lastName ??= name;
}

function settlePlace(roles: RoleColumns, { sample }: HeadedTable): void {
  // Alone, `ZIP+4` holds the whole code.
  if (roles.postalCode === undefined) [roles.postalCode, roles.zip4] = [roles.zip4, undefined];

  const street = roles.addressLine1;
  if (street === undefined || (roles.city ?? roles.postalCode ?? roles.cityStateZip) !== undefined)
    return;
  if (sample.some(({ cells }) => splitFullAddress(cells[street] ?? ''))) {
    [roles.fullAddress, roles.addressLine1] = [street, undefined];
  }
}

/** Without these columns every row would be rejected for the same reason. */
export function assertComplete(
  roles: RoleColumns,
  headers: string[],
  defaultCountry: string,
  needsName: boolean,
): void {
  const need = (role: Role, ...others: Role[]) => {
    if ([role, ...others].some((one) => roles[one] !== undefined)) return;
    throw invalid(
      'mapping',
      `No column was recognised as ${role} among ${listed(headers)}: name it in mapping, such as {"${role}":"Header"}`,
    );
  };
  need('addressLine1', 'fullAddress');
  if (needsName) need('name', 'firstName', 'lastName', 'company');
  if (roles.country !== undefined) return;
  const country = countryOf(defaultCountry);
  if (country.needsCity) need('city', 'cityStateZip', 'fullAddress');
  if (country.needsPostalCode) need('postalCode', 'cityStateZip', 'fullAddress');
}
