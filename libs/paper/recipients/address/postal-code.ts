import type { Country, State } from './countries.js';

export interface PostalCode {
  value: string;
  /** A spreadsheet had changed it. */
  repaired: boolean;
}

/** Outside the US: the codes that begin with a zero, which a spreadsheet drops. */
const WITH_LEADING_ZERO: Record<string, RegExp | undefined> = {
  AU: /^0[289]\d\d$/,
  DE: /^0[1-46-9]\d{3}$/,
  ES: /^0[1-9]\d{3}$/,
  FI: /^0\d{4}$/,
  FR: /^0[1-9]\d{3}$/,
  IT: /^0\d{4}$/,
  MX: /^0[1-9]\d{3}$/,
  NO: /^0\d{3}$/,
};

/** Where the space or hyphen goes, for countries whose codes are also typed without it. */
const SEPARATED: Record<string, [RegExp, string] | undefined> = {
  BR: [/^(\d{5})(\d{3})$/, '$1-$2'],
  CA: [/^(\w{3})-?(\w{3})$/, '$1 $2'],
  GB: [/^(?!BFPO)(\w{2,4})(\d[A-Z]{2})$/, '$1 $2'],
  JP: [/^(\d{3})(\d{4})$/, '$1-$2'],
  NL: [/^(\d{4})([A-Z]{2})$/, '$1 $2'],
  PL: [/^(\d\d)(\d{3})$/, '$1-$2'],
  PT: [/^(\d{4})(\d{3})$/, '$1-$2'],
  US: [/^(\d{5}) ?-? ?(\d{4})$/, '$1-$2'],
};

/** Gives the code as its country writes it, or nothing if it cannot be one of that country's. */
export function readPostalCode(
  typed: string,
  country: Country,
  state?: State,
): PostalCode | undefined {
  // A form's mask leaves the hyphen of a ZIP+4 that was not filled in.
  const plain = typed
    .toUpperCase()
    .replace(/\p{Pd}/gu, '-')
    .replace(/(?<=\d)-$/, '');
  const value = written(plain, country);
  if (!country.postalCode || country.postalCode.test(value)) return { value, repaired: false };

  const digits = withoutNumberFormat(plain);
  const restored = [digits, ...withZeros(digits, country, state)]
    .map((candidate) => written(candidate, country))
    .find((candidate) => country.postalCode?.test(candidate));
  if (restored) return { value: restored, repaired: true };
  // Where a code is optional, people write districts in its place, such as Dublin's `D2`.
  return country.needsPostalCode ? undefined : { value: typed, repaired: false };
}

function written(code: string, country: Country): string {
  const prefix = /^[A-Z]{1,2}-(?=\d)/.exec(code)?.[0];
  const isOwnPrefix =
    prefix &&
    (prefix === country.postalCodePrefix || `${country.code}-`.startsWith(prefix[0] ?? ''));
  const bare = isOwnPrefix && !country.postalCode?.test(code) ? code.slice(prefix.length) : code;
  const separated = SEPARATED[country.code];
  return separated ? bare.replace(...separated) : bare;
}

/** `'05055`, `5055.0` and `78,701` are a code that passed through a number cell. */
const withoutNumberFormat = (code: string) =>
  code
    .replace(/^'/, '')
    .replace(/^([\d,. ]+)[.,]00?$/, '$1')
    .replace(/^(\d{1,2})[,. ](\d{3})$/, '$1$2');

function withZeros(digits: string, country: Country, state?: State): string[] {
  if (country.code !== 'US') {
    const padded = digits.padStart(country.postalCodeExample?.length ?? 0, '0');
    const lost = padded.length - digits.length;
    // Only Rome's and Helsinki's codes begin with two.
    const mayLose = country.code === 'IT' || country.code === 'FI' ? 2 : 1;
    return lost <= mayLose && WITH_LEADING_ZERO[country.code]?.test(padded) ? [padded] : [];
  }
  const [, zip, plusFour = ''] = /^([1-9]\d{2,3})(-?\d{4})?$/.exec(digits) ?? [];
  const padded = zip?.padStart(5, '0');
  // The zero is certain only if it puts the code in its own state.
  return padded && state?.postalCodes?.test(padded) ? [padded + plusFour] : [];
}
