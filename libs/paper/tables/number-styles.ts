import { dateToSerial, format, getFormatFromId, getLocale, isDateFormat } from 'numfmt';
import { decode } from 'saxen';
import type { Archive } from './archive.js';

const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel's own limits. */
const MAX_STYLES = 65_490;
const MAX_PATTERN_LENGTH = 255;

/** Shows a number cell as the spreadsheet does: `$1,250.00`, `15%`, `March 5, 2027`. */
export class NumberStyles {
  private readonly patterns: string[] = [];
  private readonly locale: string;

  /** A workbook does not store its separators or its short date: they are the reader's country's. */
  constructor(
    country: string,
    private readonly countsFrom1904: boolean,
  ) {
    const locale = `${new Intl.Locale(`und-${country}`).maximize().language}-${country}`;
    this.locale = getLocale(locale) ? locale : 'en-US';
  }

  async read(archive: Archive, part: string): Promise<void> {
    const custom = new Map<number, string>();
    let section = '';
    await archive.parse(part, {
      open: (element, attributes) => {
        if (element === 'numFmts' || element === 'cellXfs') section = element;
        if (!section || this.patterns.length + custom.size > MAX_STYLES) return;
        const { numFmtId = '0', formatCode = '' } = attributes();
        const id = Number(numFmtId);
        if (element === 'numFmt') custom.set(id, decode(formatCode).slice(0, MAX_PATTERN_LENGTH));
        if (element === 'xf')
          this.patterns.push(custom.get(id) ?? getFormatFromId(id, this.locale));
      },
      close(element) {
        if (element === section) section = '';
      },
    });
  }

  show(stored: string, style: number): string {
    const value = Number(stored);
    if (!stored || !Number.isFinite(value)) return stored;
    const pattern = this.patterns[style];
    if (!pattern || pattern === 'General' || pattern === '@') {
      // A narrow column's 1.23457E+11 is no use as an account number.
      return Number.isInteger(value) ? String(value) : this.formatted('General', value);
    }
    const shift = this.countsFrom1904 && isDateFormat(pattern) ? DAYS_FROM_1900_TO_1904 : 0;
    return this.formatted(pattern, value + shift);
  }

  showDate(iso: string, style: number): string {
    const serial = dateToSerial(iso.split(/\D/, 6).map(Number));
    const pattern = this.patterns[style];
    return serial && pattern && isDateFormat(pattern) ? this.formatted(pattern, serial) : iso;
  }

  private formatted(pattern: string, value: number): string {
    return format(pattern, value, { locale: this.locale, throws: false, invalid: String(value) });
  }
}
