import {
  addLocale,
  dateFromSerial,
  dateToSerial,
  format,
  getFormatDateInfo,
  getFormatFromId,
  getLocale,
  isDateFormat,
} from 'numfmt';
import { decode } from 'saxen';
import type { Archive } from './archive.js';
import { conventionsOf } from './conventions.js';
import { isoDate, plainDecimal } from './exact-values.js';
import type { StoredValue } from './table.js';

const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel's own limits. */
const MAX_STYLES = 65_490;
const MAX_PATTERN_LENGTH = 255;
const SHORT_DATE_ID = 14;
const SHORT_DATES = { dmy: 'dd/mm/yyyy', ymd: 'yyyy-mm-dd' };

export interface Cell {
  text: string;
  value?: StoredValue;
}

interface Style {
  pattern: string;
  /** Found when a cell first uses the style, as a workbook may define thousands. */
  kind?: 'date' | 'time' | 'number';
}

/** Shows a cell as the spreadsheet does, `$1,250.00` or `March 5, 2027`, with its exact value. */
export class NumberStyles {
  private readonly styles: (Style | undefined)[] = [];
  private readonly locale: string;

  /** A workbook does not store its separators or its short date: they are the reader's country's. */
  constructor(
    private readonly country: string,
    private readonly countsFrom1904: boolean,
  ) {
    const { locale, decimal, group } = conventionsOf(country);
    this.locale = locale;
    // numfmt lacks some languages, and gives some countries the marks of another with their language.
    const nearest = getLocale(locale);
    if (nearest?.decimal !== decimal) addLocale({ ...nearest, decimal, group }, locale);
  }

  async read(archive: Archive, part: string): Promise<void> {
    const custom = new Map<number, string>();
    let section = '';
    await archive.parse(part, {
      open: (element, attributes) => {
        if (element === 'numFmts' || element === 'cellXfs') section = element;
        if (!section || this.styles.length + custom.size > MAX_STYLES) return;
        const { numFmtId = '0', formatCode = '' } = attributes();
        const id = Number(numFmtId);
        if (element === 'numFmt') custom.set(id, decode(formatCode).slice(0, MAX_PATTERN_LENGTH));
        if (element !== 'xf') return;
        const pattern = custom.get(id) ?? this.builtIn(id);
        this.styles.push(/^(general|@|)$/i.test(pattern) ? undefined : { pattern });
      },
      close(element) {
        if (element === section) section = '';
      },
    });
  }

  showNumber(stored: string, index: number): Cell {
    const number = Number(stored);
    if (!stored.trim() || !Number.isFinite(number)) return { text: stored };
    const style = this.styles[index];
    if (!style) {
      // A narrow column's 1.23457E+11 is no use as an account number.
      const exact = /^-?[1-9]\d*$/.test(stored) ? stored : plainDecimal(number);
      const text = Number.isInteger(number) ? exact : this.formatted('General', number);
      return { text, value: { number: exact } };
    }
    const kind = kindOf(style);
    if (kind === 'date') {
      return this.showSerial(style, number + (this.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0));
    }
    const text = this.formatted(style.pattern, number);
    return kind === 'time' ? { text } : { text, value: { number: plainDecimal(number) } };
  }

  /** For a date that is stored as ISO 8601 text, which may be a time of day alone. */
  showDate(iso: string, index: number): Cell {
    const style = this.styles[index];
    if (!style || kindOf(style) === 'number') return { text: iso };
    const parts = (iso.match(/\d+/g) ?? []).map(Number);
    if (/^T?\d\d:/.test(iso)) {
      const [hours = 0, minutes = 0, seconds = 0] = parts;
      return { text: this.formatted(style.pattern, (hours + minutes / 60 + seconds / 3600) / 24) };
    }
    const serial = isoDate(parts) && dateToSerial(parts.slice(0, 6));
    return serial ? this.showSerial(style, serial) : { text: iso };
  }

  /** A format's section for text can add to it, as `"No. "@` does, or hide it, as `;;;` does. */
  showText(text: string, index: number): Cell {
    const pattern = this.styles[index]?.pattern;
    return { text: text && pattern && /[@;]/.test(pattern) ? this.formatted(pattern, text) : text };
  }

  private showSerial({ pattern }: Style, serial: number): Cell {
    const text = this.formatted(pattern, serial);
    // A formula that looks up an empty cell gives day 0, which shows as 00/01/1900.
    const date = serial >= 1 && isoDate(dateFromSerial(serial));
    return { text, value: date ? { date } : { unclear: `"${text}" is not a day in the calendar` } };
  }

  /** numfmt falls back on the United States' short date, which puts the month first. */
  private builtIn(id: number): string {
    const pattern = getFormatFromId(id, this.locale);
    const shortDate = getFormatFromId(SHORT_DATE_ID, this.locale);
    const order = conventionsOf(this.country).dateOrder ?? 'ymd';
    if (order === 'mdy' || !shortDate.startsWith('m')) return pattern;
    return pattern.replace(shortDate, SHORT_DATES[order]);
  }

  private formatted(pattern: string, value: number | string): string {
    return format(pattern, value, { locale: this.locale, throws: false, invalid: String(value) });
  }
}

function kindOf(style: Style): Style['kind'] {
  if (style.kind) return style.kind;
  if (!isDateFormat(style.pattern)) return (style.kind = 'number');
  const { year, month, day } = getFormatDateInfo(style.pattern);
  return (style.kind = year || month || day ? 'date' : 'time');
}
