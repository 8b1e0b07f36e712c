import { isPlace, isPremises, isStreet, type Candidate } from './candidates.js';
import { isKnownGroup, isPersonGroup } from './header-meanings.js';
import type { Role } from './header-names.js';

/** The columns of one of the addresses in a file. */
export interface AddressGroup {
  name: string;
  columns: Candidate[];
}

/** The owner of a column that could complete any address, and of one that might be anyone's. */
const SHARED = '#shared';
const UNKNOWN = '#unknown';

/** Sorts columns by the address that they belong to. `doubtful` ones could belong to several. */
export function groupAddresses(candidates: Candidate[]) {
  const all = withRepeatsApart(candidates);
  const streets = all.filter(
    (one) =>
      isStreet(one) && all.find((other) => isStreet(other) && other.group === one.group) === one,
  );
  const names = streets.length > 0 ? streets.map(({ group }) => group) : [''];
  const parts = all.filter((one) => isStreet(one) || isPremises(one) || isPlace(one));
  const owners = new Map(parts.map((one) => [one, ownerOf(one, streets, parts)]));
  const people = all.filter((one) => !owners.has(one));

  const groups = names.map((name): AddressGroup => {
    const own = parts.filter((one) => owners.get(one) === name);
    const shared = parts.filter(
      (one) =>
        owners.get(one) === SHARED && !own.some(({ role }) => role === one.role && isPlace(one)),
    );
    return { name, columns: [...addresseeOf(name, people, names), ...own, ...shared] };
  });
  return { groups, doubtful: parts.filter((one) => owners.get(one) === UNKNOWN) };
}

/** A second `Address` with a second `City` is another address. */
function withRepeatsApart(candidates: Candidate[]): Candidate[] {
  const repeats = new Map<string, number>();
  return candidates.map((one) => {
    const { group, column } = one;
    const earlier = candidates.filter((other) => other.group === group && other.column < column);
    const later = candidates.filter((other) => other.group === group && other.column > column);
    const hasPlace = (some: Candidate[]) => some.some((other) => other.role === 'city');
    if (isStreet(one) && earlier.some(isStreet) && hasPlace(earlier) && hasPlace(later))
      repeats.set(group, column);
    const start = repeats.get(group);
    return start !== undefined && (isStreet(one) || isPremises(one) || isPlace(one))
      ? { ...one, group: `${group}#${start}` }
      : one;
  });
}

function ownerOf(part: Candidate, streets: Candidate[], parts: Candidate[]): string {
  const { group, column } = part;
  const hasStreet = (name: string) => streets.some((street) => street.group === name);
  if (isStreet(part) || (group && hasStreet(group))) return group;
  if (group) {
    // A group with no street completes one that lacks its parts: Etsy has `Street 1` with `Ship City`.
    const isLacking = (role: Role) => !parts.some((one) => !one.group && one.role === role);
    const hasCity = parts.some((one) => one.group === group && one.role === 'city');
    const completes =
      isKnownGroup(group) &&
      (isPlace(part)
        ? isLacking(part.role) && (streets.length < 2 || hasCity)
        : hasCity && isLacking('city'));
    if (completes && (hasStreet('') || streets.length === 0)) return '';
    if (isPlace(part) || (part.vague && part.role === 'building')) return group;
    return streets.length === 1 && !part.vague && group === 'mailing' ? SHARED : UNKNOWN;
  }
  if (streets.length < 2) return SHARED;

  // The header does not say whose it is, so its place in the file must.
  const before = streets.findLast((street) => street.column < column);
  const isAfterAll = before === streets.at(-1);
  if (hasStreet('')) return isPlace(part) && isAfterAll && before?.group ? SHARED : '';
  if (before && !isAfterAll) return before.group;
  const isRepeated = parts.some((one) => one !== part && !one.group && one.role === part.role);
  const next = parts.find((one) => one.column > column && one.group);
  if (before && (isRepeated || next?.group === before.group)) return before.group;
  return isPlace(part) ? SHARED : UNKNOWN;
}

const isAddition = (role: Role) => role === 'nameSuffix' || role === 'nameLine';

/** An address's own name columns, or else those that belong to no other address. */
function addresseeOf(name: string, people: Candidate[], addresses: string[]): Candidate[] {
  const isFree = ({ group }: Candidate) =>
    !group || (isKnownGroup(group) && !addresses.includes(group));
  const choices = [
    (one: Candidate) => name !== '' && one.group === name,
    (one: Candidate) => isFree(one) && (!one.group || isPersonGroup(one.group)),
    isFree,
    // `Owner Name` is still whom to write to at the property.
    (one: Candidate) => isPersonGroup(one.group),
  ];
  const pick = (some: Candidate[]) => {
    const names = some.filter(({ vague, role }) => !vague && !isAddition(role));
    const choice =
      choices.find((test) => names.some((one) => test(one) && one.values.length > 0)) ??
      choices.slice(0, 2).find((test) => names.some(test));
    return some.filter(
      (one) => one.mapped || choice?.(one) || (one.role === 'nameLine' && !one.group),
    );
  };
  const isCompany = ({ role }: Candidate) => role === 'company';
  return [...pick(people.filter((one) => !isCompany(one))), ...pick(people.filter(isCompany))];
}

/** Nobody means one of these when there is another. */
const SECOND_CHOICE = /^(other|address \d|old|previous|former|prior)$/;
/** Beside a mailing address, these say where something is, and not where its mail goes. */
const NOT_FOR_MAIL = /^(physical|property)$/;

/** A bare `City` after a mailing street and a property's street may well be the property's. */
const isWholeMailingAddress = ({ name, columns }: AddressGroup) =>
  name === 'mailing' &&
  (!columns.some(isPlace) ||
    columns.some((one) => isPlace(one) && (one.group === name || follows(one, columns))));

const follows = ({ column }: Candidate, columns: Candidate[]) =>
  columns.some((one) => one.column === column - 1 && (isStreet(one) || isPremises(one)));

/**
 * The address to write to, and the `rivals` that the headers do not rule out. A rival is harmless
 * for as long as it is empty or says the same.
 */
export function chooseAddress(groups: AddressGroup[]): {
  chosen: AddressGroup;
  rivals: AddressGroup[];
} {
  const mapped =
    groups.find(({ columns }) => columns.some((one) => one.mapped && isStreet(one))) ??
    groups.find(
      ({ name, columns }) =>
        name && columns.some((one) => one.mapped && one.group === name && isPlace(one)),
    );
  if (mapped) return { chosen: mapped, rivals: [] };

  const filled = ({ columns }: AddressGroup) =>
    Math.max(0, ...columns.filter(isStreet).map(({ values }) => values.length));
  const isInUse = (test: (group: AddressGroup) => boolean) =>
    groups.some((group) => test(group) && filled(group) > 0);
  const isLabel = ({ columns }: AddressGroup) => columns.some(({ role }) => role === 'labelLine');
  const isRuledOut = (group: AddressGroup) =>
    (SECOND_CHOICE.test(group.name) && isInUse(({ name }) => !SECOND_CHOICE.test(name))) ||
    (NOT_FOR_MAIL.test(group.name) && isInUse(isWholeMailingAddress)) ||
    // QuickBooks keeps `Ship to` for goods, and sends its own mail to `Bill to`.
    (isLabel(group) &&
      group.name === 'shipping' &&
      isInUse((one) => one !== group && isLabel(one)));

  const hasTown = ({ columns }: AddressGroup) => Number(columns.some(isPlace));
  const [chosen = { name: '', columns: [] }, ...rivals] = groups
    .filter((group) => !isRuledOut(group))
    .sort((a, b) => filled(b) * hasTown(b) - filled(a) * hasTown(a) || filled(b) - filled(a));
  return { chosen, rivals };
}
