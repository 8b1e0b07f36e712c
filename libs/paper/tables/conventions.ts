export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];
export type DecimalMark = '.' | ',';

/** How a country writes numbers and dates, from the CLDR data that Node ships. */
export interface Conventions {
  /** Its main language, as in `de-CH`. */
  locale: string;
  decimal: DecimalMark;
  group: string;
  /** Absent where the year comes first, so that `05/03/2027` is foreign either way. */
  dateOrder?: DateOrder;
}

const known = new Map<string, Conventions>();

export function conventionsOf(country: string): Conventions {
  let conventions = known.get(country);
  if (!conventions) known.set(country, (conventions = lookUp(country)));
  return conventions;
}

function lookUp(country: string): Conventions {
  const locale = `${new Intl.Locale(`und-${country}`).maximize().language}-${country}`;
  // Without the second, a language that Node lacks would get the server's own conventions.
  const locales = [locale, 'en-001'];
  const options = { numberingSystem: 'latn', calendar: 'gregory' };
  const amount = new Intl.NumberFormat(locales, {
    ...options,
    style: 'currency',
    currency: 'EUR',
  }).formatToParts(1234567.5);
  const mark = (wanted: string) => amount.find(({ type }) => type === wanted)?.value;
  const [first] = new Intl.DateTimeFormat(locales, options)
    .formatToParts(0)
    .filter(({ type }) => type !== 'literal');
  return {
    locale,
    decimal: mark('decimal') === ',' ? ',' : '.',
    group: mark('group') ?? ',',
    dateOrder: first?.type === 'day' ? 'dmy' : first?.type === 'month' ? 'mdy' : undefined,
  };
}
