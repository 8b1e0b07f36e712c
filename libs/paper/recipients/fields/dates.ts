import { fold, isoDate, type DateOrder } from '#paper/tables';

/** The ISO date that a text is, for each order of day and month in which it makes sense. */
export interface DateReadings extends Partial<Record<DateOrder, string>> {
  /** The text itself says which part is which, as `5 March 2027` and `2027/03/05` do. */
  isExplicit?: boolean;
  /** Its year has two digits, and could as well be in the last century as in this. */
  lacksCentury?: boolean;
}

/** A list is often in another language than its country's, so these months are known everywhere. */
const COMMON_LANGUAGES = 'en en-GB de de-AT fr es it nl pt sv da nb'.split(' ');
const FILLERS = new Set(
  'st nd rd th er o of the de del den le el il r г 年 月 日 년 월 일'.split(' '),
);
const TIME =
  /(?:,? (?:at |um |à )?|T)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?: ?([ap])\.? ?m\.?| Uhr)?$/i;
const IN_DIGITS = /^(\d{1,2}|\d{4})([-/.]) ?(\d\d?)\2 ?(\d{1,2}|\d{4})\.?$/;
/** A two-digit year is in this century up to the first, and in the last from the second. */
const YEARS_AHEAD = [15, 35] as const;

/** Reads dates in digits, and with the names of months in a locale's language or a common one. */
export class DateReader {
  private names?: { months: Map<string, number>; weekdays: Set<string> };
  private readonly thisYear = new Date().getFullYear();

  constructor(private readonly locale: string) {}

  /** `text` has been tidied. */
  read(text: string): DateReadings | undefined {
    const clock = TIME.exec(text);
    const date = clock ? text.slice(0, clock.index) : text;
    const time = clock ? timeOf(clock) : [];
    const [, first = '', , second = '', third = ''] = IN_DIGITS.exec(date) ?? [];
    if (!first) return this.readWords(date, time);
    if (first.length === 4) return this.explicit(first, Number(second), third, time);

    const { year, lacksCentury } = this.yearOf(third);
    const dmy = isoDate([year, Number(second), Number(first), ...time]);
    const mdy = isoDate([year, Number(first), Number(second), ...time]);
    return (dmy ?? mdy) ? { dmy, mdy, lacksCentury } : undefined;
  }

  private readWords(text: string, time: number[]): DateReadings | undefined {
    const numbers = text.match(/\d+/g) ?? [];
    const [first = '', second = '', third = ''] = numbers;
    if (/^\d{4} ?[年년]/.test(text) && numbers.length === 3) {
      return this.explicit(first, Number(second), third, time);
    }
    if (numbers.length !== 2) return undefined;
    const words = (fold(text).match(/[\p{L}\p{M}]+/gu) ?? []).filter((word) => !FILLERS.has(word));
    if (words.length === 0) return undefined;
    const { months, weekdays } = (this.names ??= namesIn([...COMMON_LANGUAGES, this.locale]));
    // The weekday comes first, and Spanish "mar" is Tuesday as well as March.
    const month = months.get(words.pop() ?? '');
    if (!month || !words.every((word) => weekdays.has(word))) return undefined;
    const [year, day] = first.length === 4 ? [first, second] : [second, first];
    return this.explicit(year, month, day, time);
  }

  private explicit(written: string, month: number, day: string, time: number[]) {
    const { year, lacksCentury } = this.yearOf(written);
    const date = isoDate([year, month, Number(day), ...time]);
    return date ? { dmy: date, mdy: date, isExplicit: true, lacksCentury } : undefined;
  }

  private yearOf(written: string) {
    if (written.length !== 2) return { year: Number(written), lacksCentury: false };
    const ahead = (Number(written) - (this.thisYear % 100) + 100) % 100;
    const [near, far] = YEARS_AHEAD;
    const year = this.thisYear + ahead - (ahead > near ? 100 : 0);
    return { year, lacksCentury: ahead > near && ahead < far };
  }
}

function timeOf([, hours, minutes, seconds = '0', half]: RegExpExecArray): number[] {
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return [hour, Number(minutes), Number(seconds)];
}

/** Where two languages give one name to different months, the later locale wins. */
function namesIn(locales: string[]) {
  // Excel's German abbreviation is not in CLDR.
  const months = new Map([['mrz', 3]]);
  const weekdays = new Set<string>();
  for (const locale of locales) {
    for (const width of ['short', 'long'] as const) {
      // Slavic and Baltic months take another ending beside a day than they have alone.
      for (const day of [undefined, 'numeric'] as const) {
        const options = { month: width, day, weekday: day && width, calendar: 'gregory' };
        const format = new Intl.DateTimeFormat([locale, 'en'], { ...options, timeZone: 'UTC' });
        for (let month = 1; month <= 12; month++) {
          // The first days of a year's months fall on every day of the week.
          for (const { type, value } of format.formatToParts(Date.UTC(2001, month - 1, 1))) {
            const words = fold(value).match(/[\p{L}\p{M}]+/gu) ?? [];
            if (type === 'month') months.set(words.at(-1) ?? '', month);
            if (type === 'weekday') words.forEach((word) => weekdays.add(word));
          }
        }
      }
    }
  }
  return { months, weekdays };
}
