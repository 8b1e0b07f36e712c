import { Drop, toValue, type Context } from 'liquidjs';
import { MAYBE_THOUSANDS, Unprintable, type Conventions, type LetterValues } from '../job.js';
import { compareDates, dateAt, readDate, type LetterDate } from './dates.js';
import { Decimal } from './decimal.js';

export interface Meaning {
  number?: Decimal;
  date?: LetterDate;
  boolean?: boolean;
  unclear?: string;
  /** Set on what is never yes or no, whatever it spells: Norway's code is NO. */
  isText?: boolean;
  /** Set on a number that no source has written out: a result, or a number in JSON. */
  isBare?: boolean;
  /** The sign or code of the currency that a sum's terms show. */
  currency?: string;
  /** Set on the result of `date: "%s"`, so that days can be added to it and the sum shown as a date. */
  secondsOf?: LetterDate['kind'];
}

const LATIN_DIGITS = { numberingSystem: 'latn' };
const PLAIN_DECIMAL = /^[-+]?(?:\d{1,40}(?:\.\d{1,40})?|\.\d{1,40})$/;
/** An amount or a date in some local form: "1,250.00", "EUR 75,00", "03/05/2027", "5 mars 2027". */
const LOCAL_FORM =
  /^(?:\p{L}{1,3}(?=[ .\p{Sc}]))?(?=\D*\d)\P{L}+(?:(?<= )\p{L}{1,3}\.?)?$|^(?:\p{L}+\.? )?\d{1,2}\D{1,16}(?:19|20)\d\d$/u;
/** Zero in any local form: "$0.00", "0,00 EUR", and an accountant's "$ -". */
const ZERO_AMOUNT =
  /^(?:[A-Z]{3} ?)?[^\p{L}\d]*0[0.,]*[^\p{L}\d]*(?:[A-Z]{3}|kr\.?|zł|Kč)?$|^\p{Sc}\s*-$|^-\s*\p{Sc}$/u;

/** What text means when nothing is known of where it came from. */
function meaningOfText(given: string): Meaning {
  const text = given.trim();
  if (text.length > 80) return {};
  if (PLAIN_DECIMAL.test(text)) return { number: Decimal.of(text.replace('+', '')) };
  if (/^(?:true|false)$/i.test(text)) return { boolean: /^t/i.test(text) };
  return { date: readDate(text) };
}

/**
 * A field, or a result, that prints as `shown` and is used for what it means. It is not a Liquid
 * `Drop`, as Liquid flattens those to one primitive wherever they are used.
 */
export class Scalar {
  #meaning: Meaning | (() => Meaning);

  constructor(
    /** What a refusal calls it. */
    readonly name: string,
    readonly shown: string,
    meaning: Meaning | (() => Meaning),
  ) {
    this.#meaning = meaning;
  }

  /** Worked out when first needed, as most fields are only printed. */
  get meaning(): Meaning {
    if (typeof this.#meaning === 'function') this.#meaning = this.#meaning();
    return this.#meaning;
  }

  /** Liquid reads properties, such as `size`, from this. */
  toLiquid(): unknown {
    return this.shown;
  }

  /** Liquid calls this for the ends of a range, and for a loop's `limit` and `offset`. */
  valueOf(): number {
    return numberOf(this).toNumber();
  }

  toString(): string {
    return this.shown;
  }

  toJSON(): string {
    return this.shown;
  }

  /** A loop over a single value runs once. */
  *[Symbol.iterator]() {
    yield this;
  }
}

/** Stands for any field in a proof: it shows its name, and serves as a number, date, list or object. */
export class Sample extends Scalar {
  constructor(
    name: string,
    private readonly now: LetterDate,
  ) {
    super(name, `[${name}]`, { number: Decimal.of(1), date: now, boolean: true });
  }

  override toLiquid(): Drop {
    const liquidMethodMissing = (key: string) => (key === 'size' ? 1 : new Sample(key, this.now));
    return Object.assign(new (class extends Drop {})(), { liquidMethodMissing });
  }
}

export const resultOf = (number: Decimal, more?: Meaning) =>
  new Scalar('A result', number.toString(), { ...more, number, isBare: true });

export const isEmpty = (value: unknown) =>
  value === undefined || value === null || (typeof value === 'string' && value.trim() === '');

export const isCollection = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(value instanceof Scalar);

/** A field as a template sees it, with every value in it a `Scalar`, or empty. */
export function fieldOf(
  name: string,
  value: unknown,
  meanings: LetterValues['meanings'] = {},
): unknown {
  const meaning = Object.hasOwn(meanings, name) ? meanings[name] : undefined;
  if (isEmpty(value)) return typeof value === 'string' ? '' : null;
  if (Array.isArray(value))
    return value.map((item, at) => fieldOf(`${name}[${at}]`, item, meanings));
  if (isCollection(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, item]) => [key, fieldOf(`${name}.${key}`, item, meanings)]),
    );
  }
  if (typeof value !== 'string') return scalarOf(value, name);
  return new Scalar(name, value, () => {
    if (!meaning) return meaningOfText(value);
    if ('number' in meaning) return { number: Decimal.of(meaning.number, value) };
    if ('date' in meaning) return { date: readDate(meaning.date) };
    if ('addressPart' in meaning) return { number: meaningOfText(value).number, isText: true };
    return meaning;
  });
}

/** The template's conventions, and the moment that `"now"` stands for. */
export type Setting = Conventions & { now: LetterDate };

export const settingOf = (context: Context) => context.getRegister<Setting>('setting');

export function scalarOf(value: unknown, name = 'A value'): Scalar {
  if (value instanceof Scalar) return value;
  if (typeof value === 'boolean') return new Scalar(name, String(value), { boolean: value });
  if (typeof value === 'number') {
    const number = Decimal.of(value);
    // JSON's 12.50 arrives as 12.5, and what is worked out from it should keep its cents.
    const withCents = /\.\d$/.test(String(value)) ? number.round(2) : number;
    return new Scalar(name, number.toString(), { number: withCents, isBare: true });
  }
  if (isCollection(value)) {
    throw new Unprintable(`${Array.isArray(value) ? 'A list' : 'An object'} is used as one value`);
  }
  const text = typeof value === 'string' ? value : '';
  // Text that a filter or `capture` made has lost the meaning that its field had.
  return new Scalar('The text', text, () => {
    const withPoint = text.trim().replace(/^(-?\d+),(\d+)$/, '$1.$2');
    return MAYBE_THOUSANDS.test(withPoint) ? {} : meaningOfText(withPoint);
  });
}

const decimalMarks = new Map<string, string>();

/** A value as it prints. A bare number takes the locale's decimal mark: 1.125 is 1125 in Germany. */
export function shownOf(value: unknown, context: Context): string {
  const scalar = scalarOf(value);
  if (!/^-?\d+\.\d+$/.test(scalar.shown) || !scalar.meaning.isBare) return scalar.shown;
  const { locale } = settingOf(context);
  const mark = decimalMarks.get(locale) ?? (1.5).toLocaleString(locale, LATIN_DIGITS).charAt(1);
  decimalMarks.set(locale, mark);
  return scalar.shown.replace('.', mark);
}

function refusal({ name, meaning: { unclear } }: Scalar, wanted: string): Unprintable {
  const reason = unclear ? `: ${unclear}` : ', or not in a form that is certain';
  return new Unprintable(`${name} is not ${wanted}${reason}`);
}

export function numberOf(value: unknown): Decimal {
  const scalar = scalarOf(value);
  if (scalar.meaning.number) return scalar.meaning.number;
  throw refusal(scalar, 'a number');
}

/** Only the template can say "now": in a field, that is a word. */
const saysNow = (value: unknown) => value === 'now' || value === 'today';

export function dateOf(value: unknown, { now }: Setting): LetterDate {
  if (saysNow(value)) return now;
  const scalar = scalarOf(value);
  const { date, number, secondsOf } = scalar.meaning;
  if (date) return date;
  if (number && secondsOf) return dateAt(number.toNumber(), secondsOf);
  // Unix time from 2001 to 2096. A smaller number is as likely a spreadsheet's day, or 20270305.
  if (number && value instanceof Scalar && /^[1-3]\d{9}$/.test(value.shown)) {
    return dateAt(number.toNumber(), 'instant');
  }
  throw refusal(scalar, 'a date');
}

/** False for an empty field, list or object, for zero, and for whatever means "no". */
export function isTrue(given: unknown): boolean {
  const value: unknown = toValue(given);
  if (isEmpty(value)) return false;
  if (isCollection(value)) return Object.keys(value).length > 0;
  const scalar = scalarOf(value);
  const { boolean, number, unclear, isText } = scalar.meaning;
  if (isText) return true;
  if (unclear) throw refusal(scalar, 'true or false');
  return boolean ?? !(number ? number.isZero() : ZERO_AMOUNT.test(scalar.shown.slice(0, 80)));
}

const isUncertain = ({ meaning, shown }: Scalar) =>
  meaning.unclear !== undefined ||
  (!meaning.number && !meaning.date && shown.length <= 80 && LOCAL_FORM.test(shown.trim()));

const isBlank = (value: unknown) =>
  isEmpty(value) || (isCollection(value) && Object.keys(value).length === 0);

/** Ordinary words are neither true nor false, but a lone Y or X may be a tick. */
function says(scalar: Scalar, answer: boolean): boolean {
  if (!isTrue(scalar)) return !answer;
  if (scalar.meaning.boolean || scalar.meaning.number) return answer;
  if (answer && scalar.shown.trim().length === 1) throw refusal(scalar, 'true or false');
  return false;
}

export function isEqual(givenLeft: unknown, givenRight: unknown, setting: Setting): boolean {
  // `nil`, `empty` and `blank` become null or ''.
  const [left, right] = [toValue(givenLeft), toValue(givenRight)] as unknown[];
  if (isBlank(left) || isBlank(right)) return isBlank(left) && isBlank(right);
  if (Array.isArray(left) && Array.isArray(right)) {
    return (
      left.length === right.length && left.every((item, at) => isEqual(item, right[at], setting))
    );
  }
  if (isCollection(left) || isCollection(right)) return left === right;
  if (typeof left === 'boolean') return says(scalarOf(right), left);
  if (typeof right === 'boolean') return says(scalarOf(left), right);

  const [one, other] = [scalarOf(left), scalarOf(right)];
  const quoted = typeof left === 'string' || typeof right === 'string';
  if (quoted && one.shown === other.shown) return true;
  const [a, b] = [one.meaning, other.meaning];
  if (a.number && b.number) {
    // "05055" and "5055" are two codes, though `== 5055` asks about the number.
    const isCode = /^0\d+$/.test(one.shown) || /^0\d+$/.test(other.shown);
    if (isCode && quoted && typeof left !== 'number' && typeof right !== 'number') return false;
    return a.number.compare(b.number) === 0;
  }
  if ((a.date || saysNow(left)) && (b.date || saysNow(right))) {
    return compareDates(dateOf(left, setting), dateOf(right, setting), setting.timeZone) === 0;
  }
  if (one.shown === other.shown) return true;
  for (const [doubted, { number, date }] of [
    [one, b],
    [other, a],
  ] as const) {
    // Quoted text is not in doubt: `code == "12-34"` asks about the text.
    const isField = doubted === left || doubted === right;
    if (isField && (number ?? date) && isUncertain(doubted)) {
      throw refusal(doubted, number ? 'a number' : 'a date');
    }
  }
  if (!quoted && isUncertain(one) && isUncertain(other)) throw refusal(one, 'a number or a date');
  return a.boolean !== undefined && a.boolean === b.boolean;
}

/** Negative if `left` comes first. Numbers and dates are never put in the order of their text. */
export function compare(left: unknown, right: unknown, setting: Setting): number {
  const [one, other] = [scalarOf(left), scalarOf(right)];
  const [a, b] = [one.meaning, other.meaning];
  if (a.number && b.number) return a.number.compare(b.number);
  if (a.date || b.date || saysNow(left) || saysNow(right)) {
    return compareDates(dateOf(left, setting), dateOf(right, setting), setting.timeZone);
  }
  if (a.number || b.number) return numberOf(one).compare(numberOf(other));
  const doubted = [one, other].find(isUncertain);
  if (doubted) throw refusal(doubted, 'a number or a date');
  return one.shown.localeCompare(other.shown, setting.locale);
}
