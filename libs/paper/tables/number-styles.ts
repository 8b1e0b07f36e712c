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
import { counted } from '#platform/text';
import type { Archive } from './archive.js';
import { conventionsOf, type DateOrder } from './conventions.js';
import { isoDate, plainDecimal } from './exact-values.js';
import { overLimit } from './limits.js';
import type { Cell } from './table.js';

const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel's own limits. */
const MAX_STYLES = 65_490;
const MAX_PATTERN_LENGTH = 255;
/** Four times what Excel allows. numfmt remembers no more, and a pattern is slow to parse. */
const MAX_PATTERNS_USED = 1000;
/** The built-in formats that show the short date of whoever opens the workbook. */
const SHORT_DATE_IDS = [14, 22];
const SHORT_DATES = { dmy: 'dd/mm/yyyy', mdy: 'm/d/yyyy', ymd: 'yyyy-mm-dd' };
/** The built-in formats that show the currency of whoever opens the workbook. */
const CURRENCY_IDS = [5, 6, 7, 8, 42, 44];
const THOUSANDS_OR_DECIMALS = /(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![\d.,])/;
/** A slash stands for the locale's date separator, so German Excel saves `d. mmmm` as `d/\ mmmm`. */
const SEPARATOR_AS_DOT = /(?<=d)\/(?=\\? m)/gi;

interface Style {
  pattern: string;
  /** Set for a built-in format, whose pattern depends on the country. */
  id?: number;
  /** Found when a cell first uses the style, as a workbook may define thousands. */
  kind?: 'date' | 'time' | 'number';
}

const GENERAL: Style = { pattern: 'General' };

/** Shows a cell as the spreadsheet does, `$1,250.00` or `March 5, 2027`, with its exact value. */
export class NumberStyles {
  private readonly styles: (Style | undefined)[] = [];
  private readonly patternsUsed = new Set<string>();
  private readonly locale: string;

  /** A workbook does not store its separators or its short date: they are the reader's country's. */
  constructor(
    private readonly country: string,
    private readonly countsFrom1904: boolean,
    private readonly dateOrder?: DateOrder,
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
        const own = custom.get(id)?.replace(SEPARATOR_AS_DOT, '.');
        const style =
          own === undefined ? { id, pattern: this.builtIn(id, this.country) } : { pattern: own };
        this.styles.push(/^(general|@|)$/i.test(style.pattern) ? undefined : style);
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
      const value = { number: exact };
      return Number.isInteger(number) ? { text: exact, value } : this.cell(GENERAL, number, value);
    }
    const kind = kindOf(style);
    if (kind === 'date') {
      return this.showSerial(style, number + (this.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0));
    }
    if (kind === 'time') return { text: this.formatted(style.pattern, number) };
    return this.cell(style, number, { number: plainDecimal(number) });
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

  private showSerial(style: Style, serial: number): Cell {
    // A formula that looks up an empty cell gives day 0, which shows as 00/01/1900.
    const date = serial >= 1 && isoDate(dateFromSerial(serial));
    if (date) return this.cell(style, serial, { date });
    const text = this.formatted(style.pattern, serial);
    return { text, value: { unclear: `"${text}" is not a day in the calendar` } };
  }

  private cell(style: Style, number: number, value: Cell['value']): Cell {
    const text = this.formatted(style.pattern, number);
    return { text, value, textFor: (country) => this.textFor(country, style, number, text) };
  }

  private textFor(country: string, style: Style, number: number, text: string) {
    const { id = -1, pattern } = style;
    if (SHORT_DATE_IDS.includes(id)) return this.formatted(this.builtIn(id, country), number);
    if (
      CURRENCY_IDS.includes(id) &&
      currencyIn(this.builtIn(id, country)) !== currencyIn(pattern)
    ) {
      return undefined;
    }
    const { decimal } = conventionsOf(this.country);
    if (style.kind === 'date' || conventionsOf(country).decimal === decimal) return text;
    // 1250 and 1.2500 read the same everywhere.
    return text.replace(THOUSANDS_OR_DECIMALS, (all, mark: string) =>
      mark === decimal ? `${all}0` : all.replace(mark, ''),
    );
  }

  private builtIn(id: number, country: string): string {
    const { locale, dateOrder = 'ymd' } = conventionsOf(country);
    const pattern = getFormatFromId(id, locale);
    // numfmt falls back on the United States' short date, which puts the month first.
    const shortDate = getFormatFromId(14, locale);
    const order = this.dateOrder ?? dateOrder;
    if (shortDate.startsWith('y') || shortDate.charAt(0) === order.charAt(0)) return pattern;
    return pattern.replace(shortDate, SHORT_DATES[order]);
  }

  private formatted(pattern: string, value: number | string): string {
    if (this.patternsUsed.add(pattern).size > MAX_PATTERNS_USED) {
      throw overLimit(counted(MAX_PATTERNS_USED, 'number formats'));
    }
    return format(pattern, value, { locale: this.locale, throws: false, invalid: String(value) });
  }
}

const currencyIn = (pattern: string) => pattern.replace(/\[Red\]|[^\p{L}\p{Sc}]/giu, '').charAt(0);

function kindOf(style: Style): Style['kind'] {
  if (style.kind) return style.kind;
  if (!isDateFormat(style.pattern)) return (style.kind = 'number');
  const { year, month, day } = getFormatDateInfo(style.pattern);
  return (style.kind = year || month || day ? 'date' : 'time');
}
