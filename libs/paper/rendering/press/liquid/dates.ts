import { LRUCache } from 'lru-cache';
import { DateTime } from 'luxon';
import { DEFAULT_CONVENTIONS, Unprintable, type Conventions } from '../job.js';

/** A moment, or a reading of a calendar and clock. The latter is kept in UTC and never moved. */
export interface LetterDate {
  time: DateTime;
  kind: 'instant' | 'day' | 'clock';
  /** The offset that an instant was written with, such as `UTC+1`. */
  ownZone?: string;
}

const UTC = { zone: 'utc', locale: 'en-US' };
/** Exports often put a space before the offset, or write `UTC` for `Z`. */
const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?: ?(Z|UTC|[+-]\d\d(?::?\d\d)?))?)?$/;
/** With the month as a word and the year in full, the order leaves no doubt. */
const WORDED = ['MMMM d, yyyy', 'MMM d, yyyy', 'd MMMM yyyy', 'd MMM yyyy'];

/** Reads only forms that mean the same everywhere. */
export function readDate(text: string): LetterDate | undefined {
  const [, day, clock, offset = ''] = ISO.exec(text) ?? [];
  if (day) {
    const iso = clock ? `${day}T${clock}${offset.replace('UTC', 'Z')}` : day;
    const time = DateTime.fromISO(iso, { ...UTC, setZone: true });
    if (!time.isValid) return undefined;
    if (offset) return { time, kind: 'instant', ownZone: time.zone.name };
    return { time, kind: clock ? 'clock' : 'day' };
  }
  if (!/^[\w ,]{6,14} \d{4}$/.test(text)) return undefined;
  const time = WORDED.map((form) => DateTime.fromFormat(text, form, UTC)).find(
    (one) => one.isValid,
  );
  return time && { time, kind: 'day' };
}

export function dateAt(seconds: number, kind: LetterDate['kind']): LetterDate {
  const time = DateTime.fromSeconds(seconds, UTC);
  if (time.year >= 1 && time.year <= 9999) return { time, kind };
  throw new Unprintable('A date is outside the years 1 to 9999');
}

/** UTC is what a template has if nobody chose. It must not make Berlin's midnight the day before. */
const zoneFor = ({ ownZone }: LetterDate, timeZone: string) =>
  (timeZone === DEFAULT_CONVENTIONS.timeZone && ownZone) || timeZone;

/** What a calendar and clock in the zone show, kept in UTC. */
function shownIn(date: LetterDate, timeZone: string): DateTime {
  const { time, kind } = date;
  if (kind !== 'instant') return time;
  const local = time.setZone(zoneFor(date, timeZone));
  if (!local.isValid) throw new Unprintable('The filter "date" was given an unknown time zone');
  return local.setZone('utc', { keepLocalTime: true });
}

/** Any time of a day equals that day. */
export function compareDates(left: LetterDate, right: LetterDate, timeZone: string): number {
  if (left.kind === right.kind) return left.time.toMillis() - right.time.toMillis();
  const unit = left.kind === 'day' || right.kind === 'day' ? 'day' : 'millisecond';
  const millis = (date: LetterDate) => shownIn(date, timeZone).startOf(unit).toMillis();
  return millis(left) - millis(right);
}

const formats = new Map<string, Intl.DateTimeFormat>();

function partsOf(time: DateTime, locale: string, options: Intl.DateTimeFormatOptions) {
  const key = locale + JSON.stringify(options);
  // The names must belong with the digits of %d and %Y, whatever the locale's own calendar is.
  const fixed = { timeZone: 'UTC', calendar: 'gregory', numberingSystem: 'latn' };
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale, { ...options, ...fixed });
  formats.set(key, format);
  return format.formatToParts(time.toMillis());
}

interface Subject {
  /** As the calendar and clock show it. */
  time: DateTime;
  zoned: () => DateTime;
  locale: string;
  /** Whether the format has a day of the month. */
  withDay: boolean;
  flags: string;
}

const styled = ({ time, locale }: Subject, options: Intl.DateTimeFormatOptions) =>
  partsOf(time, locale, options)
    .map(({ value }) => value)
    .join('');

/** Many languages inflect a month beside a day: Polish has "marzec 2027", but "5 marca 2027". */
function monthName(subject: Subject, month: 'long' | 'short'): string {
  const { time, locale, withDay } = subject;
  const parts = withDay ? partsOf(time, locale, { day: 'numeric', month }) : [];
  const inflected = parts.find(({ type }) => type === 'month')?.value ?? '';
  return /\p{L}/u.test(inflected) ? inflected : styled(subject, { month });
}

function ordinalSuffix({ time: { day }, locale }: Subject): string {
  const { language } = new Intl.Locale(locale);
  if (language === 'en')
    return (day < 11 || day > 13 ? ['', 'st', 'nd', 'rd'][day % 10] : '') || 'th';
  if (language === 'fr') return day === 1 ? 'er' : '';
  if (language === 'de') return '.';
  throw new Unprintable(`%q has no ordinal suffix for ${locale}`);
}

const weekOfYear = ({ ordinal }: DateTime, daysIntoWeek: number) =>
  Math.floor((ordinal + 6 - daysIntoWeek) / 7);

/** strftime's conversions: each one's text, and the width and character that it is padded with. */
const CONVERSIONS: Record<string, [(subject: Subject) => string | number, number?, string?]> = {
  a: [(subject) => styled(subject, { weekday: 'short' })],
  A: [(subject) => styled(subject, { weekday: 'long' })],
  b: [(subject) => monthName(subject, 'short')],
  B: [(subject) => monthName(subject, 'long')],
  c: [(subject) => styled(subject, { dateStyle: 'long', timeStyle: 'short' })],
  C: [({ time }) => Math.floor(time.year / 100), 2],
  d: [({ time }) => time.day, 2],
  e: [({ time }) => time.day, 2, ' '],
  g: [({ time }) => time.weekYear % 100, 2],
  G: [({ time }) => time.weekYear, 4],
  H: [({ time }) => time.hour, 2],
  I: [({ time }) => time.hour % 12 || 12, 2],
  j: [({ time }) => time.ordinal, 3],
  k: [({ time }) => time.hour, 2, ' '],
  l: [({ time }) => time.hour % 12 || 12, 2, ' '],
  L: [({ time }) => time.millisecond, 3],
  m: [({ time }) => time.month, 2],
  M: [({ time }) => time.minute, 2],
  n: [() => '\n'],
  p: [({ time }) => (time.hour < 12 ? 'AM' : 'PM')],
  P: [({ time }) => (time.hour < 12 ? 'am' : 'pm')],
  q: [ordinalSuffix],
  s: [({ zoned }) => zoned().toUnixInteger()],
  S: [({ time }) => time.second, 2],
  t: [() => '\t'],
  u: [({ time }) => time.weekday],
  U: [({ time }) => weekOfYear(time, time.weekday % 7), 2],
  V: [({ time }) => time.weekNumber, 2],
  w: [({ time }) => time.weekday % 7],
  W: [({ time }) => weekOfYear(time, time.weekday - 1), 2],
  x: [(subject) => styled(subject, { year: 'numeric', month: '2-digit', day: '2-digit' })],
  X: [(subject) => styled(subject, { timeStyle: 'medium' })],
  y: [({ time }) => time.year % 100, 2],
  Y: [({ time }) => time.year, 4],
  z: [({ zoned, flags }) => zoned().toFormat(flags.includes(':') ? 'ZZ' : 'ZZZ')],
  Z: [({ zoned, locale }) => zoned().setLocale(locale).toFormat('ZZZZ')],
  '%': [() => '%'],
};
const SHORTHANDS: Record<string, string> = {
  '%D': '%m/%d/%y',
  '%F': '%Y-%m-%d',
  '%h': '%b',
  '%r': '%I:%M:%S %p',
  '%R': '%H:%M',
  '%T': '%H:%M:%S',
};
const CONVERSION = /%([-_0^:]*)([1-9]\d?)?(.?)/g;

/**
 * Formats as strftime does, or in the locale's long form. Liquid's own filter goes through the
 * server's time zone, and knows one form of each month's name.
 */
function strftime(date: LetterDate, format: string | undefined, conventions: Conventions) {
  const { locale, timeZone } = conventions;
  const time = shownIn(date, timeZone);
  const zoned = () =>
    date.time.setZone(zoneFor(date, timeZone), { keepLocalTime: date.kind !== 'instant' });
  const expanded = format?.replace(CONVERSION, (written) => SHORTHANDS[written] ?? written);
  const subject = {
    time,
    zoned,
    locale,
    withDay: /%[-_0^\d]*[de]/.test(expanded ?? ''),
    flags: '',
  };
  if (expanded === undefined) return styled(subject, { dateStyle: 'long' });
  if (!expanded.includes('%')) throw new Unprintable('A date format must look like "%-d %B %Y"');

  return expanded.replace(
    CONVERSION,
    (written, flags: string, width: string | undefined, letter: string) => {
      const [convert, usualWidth = 0, usualPad = usualWidth ? '0' : ' '] =
        CONVERSIONS[letter] ?? [];
      if (!convert) throw new Unprintable(`A date format cannot have ${written}`);
      const text = String(convert({ ...subject, flags }));
      const pad = flags.includes('_') ? ' ' : flags.includes('0') ? '0' : usualPad;
      const padded = flags.includes('-') ? text : text.padStart(Number(width ?? usualWidth), pad);
      return flags.includes('^') ? padded.toLocaleUpperCase(locale) : padded;
    },
  );
}

/** A batch repeats a few dates, and Intl is slow. */
const formatted = new LRUCache<string, string>({
  maxSize: 200_000,
  sizeCalculation: (text, key) => text.length + key.length,
});

export function formatDate(date: LetterDate, format: string | undefined, conventions: Conventions) {
  const key = JSON.stringify([
    date.time.toMillis(),
    date.kind,
    format,
    conventions.locale,
    zoneFor(date, conventions.timeZone),
  ]);
  let text = formatted.get(key);
  if (text === undefined) formatted.set(key, (text = strftime(date, format, conventions)));
  return text;
}
