import { Unprintable } from '../job.js';
import { scalarOf } from './values.js';

export const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

const signs = new Map<string, string>();

/** A currency's sign, without the letters that tell one dollar from another, or else its code. */
function signOf(code: string): string {
  let sign = signs.get(code);
  if (!sign) {
    const options = { style: 'currency', currency: code, currencyDisplay: 'narrowSymbol' } as const;
    signs.set(code, (sign = /\p{Sc}/u.exec((0).toLocaleString('en', options))?.[0] ?? code));
  }
  return sign;
}

/** The code or sign that an amount shows. */
function currencyOf(amount: unknown): string | undefined {
  const { shown, meaning } = scalarOf(amount);
  const code = /[A-Z]{3}/.exec(shown)?.[0] ?? '';
  if (CURRENCIES.has(code)) return code;
  return /\p{Sc}/u.exec(shown)?.[0].normalize('NFKC') ?? meaning.currency;
}

/** The currency that amounts show, if any does. £5 is never added to, or printed as, dollars. */
export function sharedCurrency(amounts: unknown[]): string | undefined {
  return amounts.map(currencyOf).reduce((one, other) => {
    if (!one || !other || one === other) return one ?? other;
    if (CURRENCIES.has(one) && signOf(one) === other) return one;
    if (CURRENCIES.has(other) && signOf(other) === one) return other;
    throw new Unprintable(`An amount in ${one} is used as one in ${other}`);
  }, undefined);
}
