import {
  defaultOperators,
  filters,
  Tokenizer,
  TypeGuards,
  type CaseTag,
  type Context,
  type FilterImplOptions,
} from 'liquidjs';
import { Unprintable } from './fault.js';

// Every imported value is text, and Liquid's guesses about text put wrong sums on paper.

const ARITHMETIC = 'abs at_least at_most ceil divided_by floor minus modulo plus round times';

export const isEmpty = (value: unknown) =>
  value === undefined || value === null || (typeof value === 'string' && value.trim() === '');

const isNumeric = (value: unknown) => !isEmpty(value) && Number.isFinite(Number(value));

const notANumber = (what: string) => new Unprintable(`${what} was given text that is not a number`);

/** An empty field stays empty through a filter, where Liquid would print "0" for a missing amount. */
function guarded(name: string, filter: FilterImplOptions): FilterImplOptions {
  const handler = typeof filter === 'function' ? filter : filter.handler;
  const takesNumbers = ARITHMETIC.split(' ').includes(name);
  return function (input: unknown, ...args: unknown[]) {
    const fields = args.filter((_, at) => TypeGuards.isPropertyAccessToken(this.token.args[at]));
    if (isEmpty(input) || fields.some(isEmpty)) return '';
    if (takesNumbers && ![input, ...args].every(isNumeric))
      throw notANumber(`The filter "${name}"`);
    const result: unknown = handler.call(this, input, ...args);
    if (!takesNumbers) return result;
    if (!isNumeric(result)) throw new Unprintable(`The filter "${name}" divided by zero`);
    // 19.99 × 3 is 59.97, not 59.96999999999999.
    return Number(Number(result).toPrecision(14));
  };
}

export const LETTER_FILTERS = Object.entries(filters)
  .filter(([name]) => name !== 'default' && name !== 'size')
  .map(([name, filter]) => ({ name, filter: guarded(name, filter) }));

type Comparison = (left: unknown, right: unknown, context: Context) => boolean;

/** "2" equals 2, and "10" is more than "9". Nothing is more or less than an empty field. */
function comparison(sign: string): Comparison {
  const compare = defaultOperators[sign] as Comparison;
  const orders = /[<>]/.test(sign);
  return (left, right, context) => {
    const wantsNumbers = typeof left === 'number' || typeof right === 'number';
    if (isNumeric(left) && isNumeric(right) && (orders || wantsNumbers)) {
      return compare(Number(left), Number(right), context);
    }
    if (orders && (isEmpty(left) || isEmpty(right))) return false;
    if (orders && wantsNumbers) throw notANumber(`"${sign}"`);
    return compare(left, right, context);
  };
}

/** `case` does not use the operators, so `when 2` is made to read `when 2, "2"`. */
export function matchNumbersAsText({ branches }: CaseTag): void {
  for (const { values } of branches) {
    for (const number of values.filter((value) => TypeGuards.isNumberToken(value))) {
      const text = new Tokenizer(`"${number.getText()}"`).readQuoted();
      if (text) values.push(text);
    }
  }
}

export const LETTER_OPERATORS = {
  ...defaultOperators,
  ...Object.fromEntries(['==', '!=', '<', '<=', '>', '>='].map((sign) => [sign, comparison(sign)])),
};
