import { toValueSync, Value, type Context } from 'liquidjs';
import { Unprintable } from '../job.js';
import { sharedCurrency } from './currencies.js';
import { Decimal } from './decimal.js';
import type { FilterHandler } from './rules.js';
import {
  compare,
  isCollection,
  isEmpty,
  isEqual,
  isTrue,
  numberOf,
  resultOf,
  Sample,
  scalarOf,
  settingOf,
  shownOf,
} from './values.js';

// Liquid's own versions of these filters compare and add with JavaScript's operators.

type Call = ThisParameterType<FilterHandler>;

function listOf(input: unknown, context: Context): unknown[] {
  const list: unknown[] = Array.isArray(input) ? input : [input];
  context.memoryLimit.use(list.length);
  return list;
}

/** Gives what each item is judged by, and takes the filter's arguments that say so. */
type KeyReader = (call: Call, args: unknown[]) => (item: unknown) => unknown;

const byProperty: KeyReader = ({ context }, args) => {
  const path = args.length > 0 ? scalarOf(args.shift()).shown.split('.') : [];
  return (item) => toValueSync<unknown>(context._getFromScope(item, path, false));
};

const byExpression: KeyReader = ({ context, liquid }, args) => {
  const [name = '', source = ''] = args.splice(0).map((arg) => scalarOf(arg).shown);
  const expression = new Value(source, liquid);
  return (item) => {
    context.push({ [name]: item });
    const key: unknown = toValueSync(expression.value(context));
    context.pop();
    return key;
  };
};

interface Keyed {
  item: unknown;
  key: unknown;
}
type KeyedFilter = (list: Keyed[], context: Context, rest: unknown[]) => unknown;

const keyed = (reader: KeyReader, filter: KeyedFilter): FilterHandler =>
  function (input: unknown, ...args: unknown[]) {
    const keyOf = reader(this, args);
    const list = listOf(input, this.context).map((item) => ({ item, key: keyOf(item) }));
    return filter(list, this.context, args);
  };

const itemsOf = (list: Keyed[]) => list.map(({ item }) => item);

const searching =
  (answer: (list: Keyed[], matches: (entry: Keyed) => boolean) => unknown): KeyedFilter =>
  (list, context, wanted) =>
    answer(list, ({ key }) =>
      wanted.length > 0 ? isEqual(key, wanted[0], settingOf(context)) : isTrue(key),
    );

function groupsOf(list: Keyed[], context: Context) {
  const groups: { name: unknown; items: unknown[] }[] = [];
  for (const { item, key } of list) {
    // Equal values can be written differently, so each is held against every group.
    context.memoryLimit.use(groups.length);
    const group = groups.find(({ name }) => isEqual(name, key, settingOf(context)));
    if (group) group.items.push(item);
    else groups.push({ name: key, items: [item] });
  }
  return groups;
}

/** Empty values go last. */
const sorted = (list: Keyed[], order: (left: unknown, right: unknown) => number) =>
  itemsOf([
    ...list.filter(({ key }) => !isEmpty(key)).sort((left, right) => order(left.key, right.key)),
    ...list.filter(({ key }) => isEmpty(key)),
  ]);

const sort: KeyedFilter = (list, context) =>
  sorted(list, (left, right) => compare(left, right, settingOf(context)));

/** Also takes codes, such as 100, A2 and A10, that `sort` refuses as a mix of numbers and text. */
const sortNatural: KeyedFilter = (list, context, rest) => {
  const isCode = ({ key }: Keyed) => /^\p{L}+-?\d*$/u.test(scalarOf(key).shown);
  if (!list.some(isCode)) return sort(list, context, rest);
  const collator = new Intl.Collator(settingOf(context).locale, { numeric: true });
  return sorted(list, (left, right) =>
    collator.compare(scalarOf(left).shown, scalarOf(right).shown),
  );
};

const sum: KeyedFilter = (list) => {
  const gap = list.findIndex(({ key }) => isEmpty(key));
  if (gap >= 0) throw new Unprintable(`The filter "sum" has no number for item ${gap + 1}`);
  const terms = list.map(({ key }) => key);
  const total = terms.reduce<Decimal>((sum, term) => sum.plus(numberOf(term)), Decimal.of(0));
  return resultOf(total, { currency: sharedCurrency(terms) });
};

/** Each of these also has a form that takes an expression, such as `where_exp`. */
const SEARCHES: Record<string, KeyedFilter> = {
  where: searching((list, matches) => itemsOf(list.filter(matches))),
  reject: searching((list, matches) => itemsOf(list.filter((entry) => !matches(entry)))),
  has: searching((list, matches) => list.some(matches)),
  find: searching((list, matches) => list.find(matches)?.item),
  find_index: searching((list, matches) => (list.some(matches) ? list.findIndex(matches) : null)),
  group_by: groupsOf,
};

const joining = (handler: FilterHandler): FilterHandler =>
  function (input: unknown, ...args: unknown[]) {
    const shown = (value: unknown) => shownOf(value, this.context);
    return handler.call(
      this,
      listOf(input, this.context).map(shown),
      ...args.map(shown),
    ) as unknown;
  };

const asItIs = (handler: FilterHandler) => handler;

/** For filters that take a list or text, and numbers that say which part of it. */
const picking = (handler: FilterHandler): FilterHandler =>
  function (input: unknown, ...args: unknown[]) {
    const whole =
      input instanceof Sample ? [input] : isCollection(input) ? input : scalarOf(input).shown;
    return handler.call(this, whole, ...args.map((arg) => numberOf(arg).toNumber())) as unknown;
  };

/** How to adapt those of Liquid's filters that move items about without judging them. */
export const STRUCTURE_FILTERS: Record<string, (handler: FilterHandler) => FilterHandler> = {
  array_to_sentence_string: joining,
  compact: asItIs,
  concat: asItIs,
  first: picking,
  inspect: asItIs,
  join: joining,
  json: asItIs,
  jsonify: asItIs,
  last: picking,
  map: asItIs,
  pop: asItIs,
  push: asItIs,
  raw: asItIs,
  reverse: asItIs,
  shift: asItIs,
  slice: picking,
  unshift: asItIs,
};

export const LIST_FILTERS: Record<string, FilterHandler> = {
  ...Object.fromEntries(
    Object.entries(SEARCHES).flatMap(([name, filter]) => [
      [name, keyed(byProperty, filter)],
      [`${name}_exp`, keyed(byExpression, filter)],
    ]),
  ),
  sort: keyed(byProperty, sort),
  sort_natural: keyed(byProperty, sortNatural),
  sum: keyed(byProperty, sum),
  uniq: keyed(byProperty, (list, context) => groupsOf(list, context).map(({ items }) => items[0])),
  sample() {
    throw new Unprintable('The filter "sample" would make a letter differ from its proof');
  },
};
