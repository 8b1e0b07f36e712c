import { MAX_ROW_LENGTH, tidy, tidyLines } from '#paper/tables';
import { countryOf, type Country, type State } from './countries.js';
import { EAST_ASIAN } from './person-name.js';
import { countryNamed, isIsoCode, stateNamed } from './place-names.js';
import { ADDRESS_PARTS, type PostalAddress, type RawAddress } from './postal-address.js';
import { readPostalCode } from './postal-code.js';
import { secondAddressIn } from './second-address.js';

const MAX_PART_LENGTH = 200;

export interface Fault {
  field: string;
  message: string;
}

export interface Repair {
  field: string;
  from: string;
  to: string;
}

export interface AddressRules {
  defaultCountry: string;
  /** An address by itself will do, as on the do-not-mail list. */
  nameless?: boolean;
}

export interface Checked {
  address: PostalAddress;
  repair?: Repair;
  /** Worth a look, but real addresses have it too. */
  warning?: Fault;
}

/** These print a state as its code. Elsewhere it stays as it was typed. */
const CODED_STATES = new Set(['US', 'CA', 'AU', 'BR', 'IT']);
/** Each has a country code, but its mail is domestic US mail, with that code as the state. */
const US_TERRITORIES = new Set(['AS', 'GU', 'MP', 'PR', 'VI']);

const missing = (field: string): Fault => ({ field, message: `${field} is missing` });

/** Normalises an address, or says why it cannot be mailed. It does not throw, as imports loop on it. */
export function checkAddress(
  raw: RawAddress,
  rules: AddressRules = { defaultCountry: 'US' },
): Checked | Fault {
  // Tidying can shorten a part, but megabytes of text would take it seconds.
  const huge = partLongerThan(MAX_ROW_LENGTH, raw);
  if (huge) return huge;
  const address = tidied(raw);
  const long = partLongerThan(MAX_PART_LENGTH, address);
  if (long) return long;
  if (!address.name && !address.company && !rules.nameless) return missing('name');
  if (!address.addressLine1) return missing('addressLine1');
  const doubled = secondAddressIn(address);
  if (doubled) return { field: doubled, message: `${doubled} holds a second address: keep one` };

  const country = address.country ? countryNamed(address.country) : countryOf(rules.defaultCountry);
  if (!country) {
    const message = `country "${address.country}" is not recognised: use a two-letter code such as DE`;
    return { field: 'country', message };
  }
  if (US_TERRITORIES.has(country.code)) return inUsTerritory(address, country.code, rules);
  address.country = country.code;
  if (!address.city && country.needsCity) return missing('city');

  const state = address.state ? stateNamed(address.state, country) : undefined;
  if (!state && country.code === 'US') return notInUs(address.state);
  if (state && CODED_STATES.has(country.code)) address.state = state.code;
  else if (state && address.state?.endsWith(state.code)) {
    address.state = state.names.at(EAST_ASIAN.test(address.addressLine1) ? -1 : 0) ?? address.state;
  } else if (isIsoCode(address.state ?? '', country.code) && country.layout.includes('%S')) {
    return { field: 'state', message: `state "${address.state ?? ''}" is a code: give its name` };
  }

  if (address.postalCode) return withPostalCode(address, country, state);
  return country.needsPostalCode ? missing('postalCode') : { address };
}

function partLongerThan(length: number, address: RawAddress): Fault | undefined {
  const field = ADDRESS_PARTS.find((part) => (address[part]?.length ?? 0) > length);
  return field && { field, message: `${field} is over ${MAX_PART_LENGTH} characters long` };
}

function tidied(raw: RawAddress): PostalAddress {
  // CRMs keep the whole street address in one cell, on several lines.
  const street = [...tidyLines(raw.addressLine1 ?? ''), ...tidyLines(raw.addressLine2 ?? '')];
  const [addressLine1 = '', ...rest] =
    street[0] || raw.addressLine1?.trim() ? street.filter(Boolean) : [];
  return {
    name: tidy(raw.name),
    company: tidy(raw.company) || null,
    addressLine1,
    addressLine2: rest.join(', ') || null,
    city: tidy(raw.city),
    state: tidy(raw.state) || null,
    postalCode: tidy(raw.postalCode),
    country: tidy(raw.country),
  };
}

function inUsTerritory(
  address: PostalAddress,
  state: string,
  rules: AddressRules,
): Checked | Fault {
  const checked = checkAddress({ ...address, state, country: 'US' }, rules);
  // No ZIP code crosses the sea.
  return ('warning' in checked ? checked.warning : undefined) ?? checked;
}

function notInUs(state: string | null): Fault {
  const fault = state ? `state "${state}" is not a US state` : 'state is missing';
  return {
    field: 'state',
    message: `${fault}. For an address outside the US, give its country, or defaultCountry for a whole import`,
  };
}

function withPostalCode(address: PostalAddress, country: Country, state?: State): Checked | Fault {
  const field = 'postalCode';
  const from = address.postalCode;
  const code = readPostalCode(from, country, state);
  if (!code) {
    const place = country.code === 'US' ? `${address.state ?? ''}, US` : country.name;
    const form = `codes in that country look like ${country.postalCodeExample ?? ''}`;
    return { field, message: `${field} "${from}" is not valid for ${place}: ${form}` };
  }
  address.postalCode = code.value;
  if (code.repaired) return { address, repair: { field, from, to: code.value } };
  // Some ZIP codes cross a state line, so this cannot be a refusal.
  if (country.code === 'US' && state?.postalCodes?.test(code.value) === false) {
    const message = `${field} ${code.value} is not usual in ${state.code}: check the state and country`;
    return { address, warning: { field, message } };
  }
  return { address };
}
