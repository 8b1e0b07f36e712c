import {
  CaseTag,
  defaultOperators,
  Tokenizer,
  TypeGuards,
  type Context,
  type Template,
} from 'liquidjs';
import { Unprintable } from '../job.js';
import { builtInFilters, keepingEmpty, type FilterHandler, type Rules } from './rules.js';
import { isEmpty, settingOf } from './values.js';

const ARITHMETIC = 'abs at_least at_most ceil divided_by floor minus modulo plus round times';

const isNumeric = (value: unknown) => !isEmpty(value) && Number.isFinite(Number(value));

const notANumber = (what: string) => new Unprintable(`${what} was given text that is not a number`);

function guarded(name: string, handler: FilterHandler): FilterHandler {
  const takesNumbers = ARITHMETIC.split(' ').includes(name);
  return keepingEmpty(function (input: unknown, ...args: unknown[]) {
    if (takesNumbers && ![input, ...args].every(isNumeric))
      throw notANumber(`The filter "${name}"`);
    const isNow = name.startsWith('date') && (input === 'now' || input === 'today');
    const given = isNow ? settingOf(this.context).now.time.toJSDate() : input;
    const result: unknown = handler.call(this, given, ...args);
    if (!takesNumbers) return result;
    if (!isNumeric(result)) throw new Unprintable(`The filter "${name}" divided by zero`);
    // 19.99 × 3 is 59.97, not 59.96999999999999.
    return Number(Number(result).toPrecision(14));
  });
}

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
function matchNumbersAsText(parsed: Template): void {
  if (!(parsed instanceof CaseTag)) return;
  for (const { values } of parsed.branches) {
    for (const number of values.filter((value) => TypeGuards.isNumberToken(value))) {
      const text = new Tokenizer(`"${number.getText()}"`).readQuoted();
      if (text) values.push(text);
    }
  }
}

/**
 * The rules of version 0.1.0, where every field is text. A campaign made then keeps them, so that
 * its last letters read like its first, and the PDF of a sent letter says what the paper said.
 */
export const RELEASED_RULES: Rules = {
  filters: Object.fromEntries(
    builtInFilters()
      .filter(([name]) => name !== 'default' && name !== 'size')
      .map(([name, handler]) => [name, guarded(name, handler)]),
  ),
  operators: {
    ...defaultOperators,
    ...Object.fromEntries(
      ['==', '!=', '<', '<=', '>', '>='].map((sign) => [sign, comparison(sign)]),
    ),
  },
  adapt: matchNumbersAsText,
  textOf: (value) => [value].flat().map(String).join(', '),
};
