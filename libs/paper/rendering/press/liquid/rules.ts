import {
  CaseTag,
  Filter,
  filters,
  IfTag,
  toValue,
  TypeGuards,
  UnlessTag,
  Value,
  type Context,
  type FilterImplOptions,
  type Liquid,
  type Operators,
  type Template,
} from 'liquidjs';
import { FixedOffsetZone } from 'luxon';
import { Unprintable } from '../job.js';
import { formatDate } from './dates.js';
import { Decimal } from './decimal.js';
import { LIST_FILTERS, STRUCTURE_FILTERS } from './list-filters.js';
import { NUMBER_FILTERS } from './number-filters.js';
import {
  compare,
  dateOf,
  isCollection,
  isEmpty,
  isEqual,
  isTrue,
  resultOf,
  scalarOf,
  settingOf,
  shownOf,
} from './values.js';

export type FilterHandler = Extract<FilterImplOptions, (...args: never[]) => unknown>;

/** How a template's filters, operators and conditions treat values. */
export interface Rules {
  filters: Record<string, FilterHandler>;
  operators: Operators;
  /** Changes a tag or an output that has just been parsed. */
  adapt(parsed: Template, liquid: Liquid): void;
  textOf(value: unknown, name: string, context: Context): string;
}

export const builtInFilters = (): [string, FilterHandler][] =>
  Object.entries(filters).map(([name, filter]) => [
    name,
    typeof filter === 'function' ? filter : filter.handler,
  ]);

/** An empty field stays empty through a filter, where Liquid would print "0" for a missing amount. */
export const keepingEmpty = (handler: FilterHandler): FilterHandler =>
  function (input: unknown, ...args: unknown[]) {
    const fields = args.filter((_, at) => TypeGuards.isPropertyAccessToken(this.token.args[at]));
    return isEmpty(input) || fields.some(isEmpty)
      ? ''
      : (handler.call(this, input, ...args) as unknown);
  };

/** A filter of text works on what is shown. If it changes nothing, the meaning is kept. */
const onText = (handler: FilterHandler): FilterHandler =>
  function (input: unknown, ...args: unknown[]) {
    const shown = shownOf(input, this.context);
    const plain = args.map((arg) =>
      typeof arg === 'number' ? arg : shownOf(toValue(arg), this.context),
    );
    const result: unknown = handler.call(this, shown, ...plain);
    return result === shown ? input : result;
  };

const date: FilterHandler = function (input: unknown, format?: unknown, zone?: unknown) {
  const setting = settingOf(this.context);
  const given = dateOf(input, setting);
  if (format === '%s')
    return resultOf(Decimal.of(given.time.toUnixInteger()), { secondsOf: given.kind });
  // As in Liquid, a number is minutes behind UTC.
  const timeZone = typeof zone === 'number' ? fixedZone(-zone) : zone && scalarOf(zone).shown;
  const pattern = format === undefined ? format : scalarOf(format).shown;
  if (typeof timeZone !== 'string') return formatDate(given, pattern, setting);
  return formatDate({ ...given, ownZone: undefined }, pattern, { ...setting, timeZone });
};

const fixedZone = (minutes: number) => FixedOffsetZone.instance(minutes).name;

const dateAs = (format: (type?: unknown, style?: unknown) => string): FilterHandler =>
  function (input: unknown, type?: unknown, style?: unknown) {
    return date.call(this, input, format(type, style)) as unknown;
  };

const inWords = (month: string) =>
  dateAs((type, style) => {
    if (type !== 'ordinal') return `%d ${month} %Y`;
    return style === 'US' ? `${month} %-d%q, %Y` : `%-d%q ${month} %Y`;
  });

const DATE_FILTERS = {
  date,
  date_to_xmlschema: dateAs(() => '%FT%T%:z'),
  date_to_rfc822: dateAs(() => '%a, %d %b %Y %T %z'),
  date_to_string: inWords('%b'),
  date_to_long_string: inWords('%B'),
};

/** As in Liquid, false takes the default and zero does not. `default: ""` only allows a gap. */
function withDefault(input: unknown, fallback: unknown, ...options: unknown[]): unknown {
  if (isEmpty(input)) return fallback;
  if (isCollection(input)) return isTrue(input) ? input : fallback;
  const allowsFalse = options.some(
    (option) => Array.isArray(option) && option[0] === 'allow_false' && isTrue(option[1]),
  );
  return scalarOf(input).meaning.boolean === false && fallback !== '' && !allowsFalse
    ? fallback
    : input;
}

function letterFilters(): Record<string, FilterHandler> {
  const builtIn = builtInFilters().map(([name, handler]): [string, FilterHandler] => [
    name,
    STRUCTURE_FILTERS[name]?.(handler) ?? onText(handler),
  ]);
  const all = {
    ...Object.fromEntries(builtIn),
    ...NUMBER_FILTERS,
    ...DATE_FILTERS,
    ...LIST_FILTERS,
  };
  return {
    ...Object.fromEntries(
      Object.entries(all).map(([name, filter]) => [name, keepingEmpty(filter)]),
    ),
    default: withDefault,
    size(input: unknown) {
      if (Array.isArray(input)) return input.length;
      return (isCollection(input) ? Object.keys(input) : Array.from(scalarOf(input).shown)).length;
    },
  };
}

/** Nothing is more or less than an empty field. */
const ordering =
  (holds: (order: number) => boolean) => (left: unknown, right: unknown, context: Context) =>
    ![left, right].some((value) => isEmpty(toValue(value))) &&
    holds(compare(left, right, settingOf(context)));

function contains(whole: unknown, part: unknown, context: Context): boolean {
  if (Array.isArray(whole)) return whole.some((item) => isEqual(item, part, settingOf(context)));
  if (isEmpty(whole) || isEmpty(toValue(part))) return false;
  return scalarOf(whole).shown.includes(scalarOf(part).shown);
}

const OPERATORS: Operators = {
  '==': (left: unknown, right: unknown, context: Context) =>
    isEqual(left, right, settingOf(context)),
  '!=': (left: unknown, right: unknown, context: Context) =>
    !isEqual(left, right, settingOf(context)),
  '<': ordering((order) => order < 0),
  '<=': ordering((order) => order <= 0),
  '>': ordering((order) => order > 0),
  '>=': ordering((order) => order >= 0),
  contains,
  not: (value: unknown) => !isTrue(value),
  and: (left: unknown, right: unknown) => isTrue(left) && isTrue(right),
  or: (left: unknown, right: unknown) => isTrue(left) || isTrue(right),
};

/** `when` skips the operators, but lets an object with these five methods compare itself. */
const asCaseTarget: FilterHandler = function (target: unknown) {
  const equals = (other: unknown) => isEqual(target, other, settingOf(this.context));
  return { equals, gt: equals, geq: equals, lt: equals, leq: equals };
};

/** Liquid reads 75.00 in a template as the floating-point 75. */
function keepDecimals({ initial, filters }: Value): void {
  for (const token of [...initial.postfix, ...filters.flatMap(({ args }) => args)]) {
    if (!TypeGuards.isNumberToken(token) || !/\.\d|\d{16}/.test(token.getText())) continue;
    Object.assign(token, { content: resultOf(Decimal.of(token.getText().replace('+', ''))) });
  }
}

function adapt(parsed: Template, liquid: Liquid): void {
  const endWith = (value: Value, handler: FilterHandler) => {
    const token = { name: handler.name, args: [] } as unknown as ConstructorParameters<
      typeof Filter
    >[0];
    value.filters.push(new Filter(token, handler, liquid));
  };
  for (const value of parsed.arguments?.() ?? []) if (value instanceof Value) keepDecimals(value);
  if (parsed instanceof CaseTag) endWith(parsed.value, asCaseTarget);
  if (parsed instanceof IfTag || parsed instanceof UnlessTag) {
    for (const { value } of parsed.branches) endWith(value, isTrue);
  }
}

function textOf(value: unknown, name: string, context: Context): string {
  if (!isCollection(value)) return shownOf(value, context);
  const remedy = Array.isArray(value)
    ? 'a list: loop over it, or use join'
    : 'an object: name one of its parts';
  throw new Unprintable(`{{ ${name} }} is ${remedy}`);
}

/** A value prints as its source shows it, and is used for what it means. */
export const LETTER_RULES: Rules = {
  filters: letterFilters(),
  operators: OPERATORS,
  adapt,
  textOf,
};
