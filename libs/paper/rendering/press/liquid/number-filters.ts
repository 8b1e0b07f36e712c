import { Unprintable } from '../job.js';
import { CURRENCIES, sharedCurrency } from './currencies.js';
import { Decimal } from './decimal.js';
import type { FilterHandler } from './rules.js';
import { isTrue, numberOf, resultOf, Scalar, scalarOf, settingOf } from './values.js';

/** The built-in fonts lack ฿ and ֏. */
const SHOWN_BY_CODE = ['THB', 'AMD'];
const formats = new Map<string, Intl.NumberFormat>();

/** Intl reads a number given as text exactly, and rounds a half away from zero. */
function formatted(number: Decimal, locale: string, options: Intl.NumberFormatOptions): Scalar {
  const key = locale + JSON.stringify(options);
  // An amount that rounds to zero has no minus sign.
  const format =
    formats.get(key) ?? new Intl.NumberFormat(locale, { ...options, signDisplay: 'negative' });
  formats.set(key, format);
  return new Scalar('A result', format.format(number.toString() as `${number}`), { number });
}

function decimalsOf(given: unknown, least: number): number {
  const decimals = numberOf(given).toNumber();
  if (Number.isInteger(decimals) && decimals >= least && decimals <= 20) return decimals;
  throw new Unprintable(`The number of decimals must be a whole number from ${least} to 20`);
}

const unary = (operate: (number: Decimal) => Decimal) => (input: unknown) =>
  resultOf(operate(numberOf(input)));

const binary =
  (operate: (left: Decimal, right: Decimal) => Decimal) => (left: unknown, right: unknown) =>
    resultOf(operate(numberOf(left), numberOf(right)));

/** A date's seconds, with more added or taken away, are still a date. Two dates make a duration. */
const shifting = (operation: 'plus' | 'minus') => (left: unknown, right: unknown) => {
  const [one, other] = [scalarOf(left).meaning.secondsOf, scalarOf(right).meaning.secondsOf];
  return resultOf(numberOf(left)[operation](numberOf(right)), {
    secondsOf: one && other ? undefined : (one ?? other),
    currency: sharedCurrency([left, right]),
  });
};

export const NUMBER_FILTERS: Record<string, FilterHandler> = {
  abs: unary((number) => number.abs()),
  ceil: unary((number) => number.ceil()),
  floor: unary((number) => number.floor()),
  to_integer: unary((number) =>
    number.compare(Decimal.of(0)) < 0 ? number.ceil() : number.floor(),
  ),
  plus: shifting('plus'),
  minus: shifting('minus'),
  times: binary((left, right) => left.times(right)),
  modulo: binary((left, right) => left.modulo(right)),
  at_least: binary((left, right) => (left.compare(right) < 0 ? right : left)),
  at_most: binary((left, right) => (left.compare(right) > 0 ? right : left)),
  round: (input: unknown, decimals: unknown = 0) =>
    resultOf(numberOf(input).round(decimalsOf(decimals, -20))),

  divided_by(input: unknown, divisor: unknown, whole?: unknown) {
    const quotient = numberOf(input).dividedBy(numberOf(divisor));
    return resultOf(isTrue(whole) ? quotient.floor() : quotient);
  },

  number(input: unknown, given?: unknown) {
    const number = numberOf(input);
    const { shown, meaning } = scalarOf(input);
    const written = meaning.isBare ? shown : number.toString();
    const decimals = decimalsOf(given ?? Math.min(written.split('.')[1]?.length ?? 0, 20), 0);
    const options = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    return formatted(number, settingOf(this.context).locale, options);
  },

  money(input: unknown, code: unknown) {
    const currency = scalarOf(code).shown.trim().toUpperCase();
    if (!CURRENCIES.has(currency)) {
      throw new Unprintable('The filter "money" needs the code of a currency, as in money: "EUR"');
    }
    const number = numberOf(input);
    sharedCurrency([input, currency]);
    return formatted(number, settingOf(this.context).locale, {
      style: 'currency',
      currency,
      currencyDisplay: SHOWN_BY_CODE.includes(currency) ? 'code' : 'symbol',
    });
  },
};
