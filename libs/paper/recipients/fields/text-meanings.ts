import { LRUCache } from 'lru-cache';
import { conventionsOf, type Conventions, type DateOrder, type DecimalMark } from '#paper/tables';
import type { FieldMeaning } from '../address/postal-address.js';
import { readAmount, type AmountReadings } from './amounts.js';
import { DateReader, type DateReadings } from './dates.js';
import { readTruth, type Truth } from './truth-words.js';

const MAX_LENGTH = 64;
const MAX_REMEMBERED = 5000;
/** Text that a letter reads by itself, as it means the same everywhere. It needs no meaning stored. */
const PLAIN = /^(?:-?\d+(?:\.\d\d?)?|\d{4}-\d\d-\d\d)$/;

export const isPlain = (text: string) => PLAIN.test(text);

interface ReadingRules {
  /** The country whose conventions settle what a column leaves open. */
  country?: string;
  /** Nobody named the country, so it settles nothing for a recipient where people write otherwise. */
  isAssumed?: boolean;
  dateOrder?: DateOrder | null;
}

type Reading = { truth: Truth } | { amount: AmountReadings } | { date: DateReadings } | null;

/** For each way of writing, the first row that can be read in no other. */
type Proofs = Partial<Record<DateOrder | DecimalMark, number>>;

class Evidence {
  readonly proofs: Proofs = {};
  yeses = 0;
  noes = 0;
  others = 0;
  hasT = false;

  /** Most of the column says yes or no, and it has both. */
  get isYesOrNo(): boolean {
    return this.yeses > 0 && this.noes > 0 && this.yeses + this.noes > this.others;
  }
}

const NO_EVIDENCE = new Evidence();

/**
 * Says what the text of a field means. `05/03/2027`, `1.250` and `N` depend on the rest of their
 * column: `note` every value of the source first if `needsColumn` holds for any.
 */
export class TextMeanings {
  private readonly columns = new Map<string, Evidence>();
  private readonly anyColumn: Proofs = {};
  private readonly remembered = new LRUCache<string, { reading: Reading }>({
    maxSize: MAX_REMEMBERED,
    sizeCalculation: () => 1,
  });
  private readonly conventions?: Conventions;
  private readonly dates: DateReader;

  constructor(readonly rules: ReadingRules) {
    this.conventions = rules.country ? conventionsOf(rules.country) : undefined;
    this.dates = new DateReader(this.conventions?.locale ?? 'en');
  }

  needsColumn(field: string, text: string): boolean {
    const reading = isPlain(text) ? null : this.read(text);
    if (!reading) return false;
    if ('truth' in reading) {
      return reading.truth.kind !== 'constant' && !this.columns.get(field)?.isYesOrNo;
    }
    const [one, other] = waysOf(reading).values;
    return !!one && !!other && one !== other;
  }

  note(field: string, text: string, row: number): void {
    let column = this.columns.get(field);
    if (!column) this.columns.set(field, (column = new Evidence()));
    const reading = /^\d+$/.test(text) ? null : this.read(text);
    if (reading && 'truth' in reading) {
      column[reading.truth.value ? 'yeses' : 'noes']++;
      column.hasT ||= /^t$/i.test(text);
      return;
    }
    column.others++;
    if (!reading) return;
    const { ways, values } = waysOf(reading);
    if (values[0] && values[1]) return;
    const only = ways[values[0] ? 0 : 1];
    column.proofs[only] ??= row;
    this.anyColumn[only] ??= row;
  }

  /** `country` is the recipient's. */
  of(field: string, text: string, country: string): FieldMeaning | undefined {
    const reading = isPlain(text) ? null : this.read(text);
    if (!reading) return undefined;
    const column = this.columns.get(field) ?? NO_EVIDENCE;
    if ('truth' in reading) return truthIn(column, text, reading.truth);
    const local = this.rules.isAssumed ? conventionsOf(country) : this.conventions;
    return 'date' in reading
      ? this.dateIn(column.proofs, text, reading.date, local)
      : this.amountIn(column.proofs, text, reading.amount, local);
  }

  private dateIn(proofs: Proofs, text: string, date: DateReadings, local?: Conventions) {
    const { dmy, mdy, isExplicit, lacksCentury } = date;
    const { dateOrder } = this.rules;
    const unclear = (why: string) => ({ unclear: `"${text}" ${why}` });
    if (lacksCentury) return unclear('could be in either century: write its year in four digits');
    const usual = this.conventions?.dateOrder;
    if (!isExplicit && !dateOrder && !usual && /^\d\d\D+\d+\D+\d\d\b/.test(text)) {
      return unclear('could begin or end with its year: write the year in four digits');
    }
    if (dmy && dmy === mdy) return { date: dmy };

    const proven = provenWay(proofs, 'dmy', 'mdy');
    if (dateOrder) {
      const chosen = date[dateOrder];
      if (chosen && (!proven || proven === dateOrder)) return { date: chosen };
      const proof = chosen && proven ? `row ${proofs[proven]} of its column` : 'it';
      return unclear(
        `is in doubt, as ${proof} is no date with dateOrder ${dateOrder}: correct one or the other`,
      );
    }
    if (!dmy || !mdy) return { date: dmy ?? mdy ?? '' };
    if (proven) return { date: proven === 'dmy' ? dmy : mdy };

    const either = `could be ${dmy.slice(0, 10)} or ${mdy.slice(0, 10)}`;
    const fix = 'import it with dateOrder (dmy or mdy), or write it year first';
    if (proofs.dmy) {
      return unclear(
        `${either}, as row ${proofs.dmy} puts the day first and row ${proofs.mdy} the month: ${fix}`,
      );
    }
    const elsewhere = provenWay(this.anyColumn, 'dmy', 'mdy') ?? usual;
    // Dots are the mark of countries that put the day first.
    const isForeign = usual === 'mdy' && /^\d+\./.test(text);
    if (!usual || usual !== local?.dateOrder || usual !== elsewhere || isForeign) {
      return unclear(`${either}: ${fix}`);
    }
    return { date: usual === 'dmy' ? dmy : mdy };
  }

  private amountIn(proofs: Proofs, text: string, amount: AmountReadings, local?: Conventions) {
    const { '.': withPoint, ',': withComma, isMoney } = amount;
    if (!withPoint || !withComma || withPoint === withComma) {
      return { number: withPoint ?? withComma ?? '' };
    }
    const proven = provenWay(proofs, '.', ',');
    if (proven) return { number: proven === '.' ? withPoint : withComma };

    const either = `"${text}" could be ${withPoint} or ${withComma}`;
    if (proofs['.']) {
      const rows = `row ${proofs['.']} has a decimal point and row ${proofs[',']} a decimal comma`;
      return { unclear: `${either}, as ${rows}: write the whole column in one way` };
    }
    const { decimal, group = '' } = this.conventions ?? {};
    const elsewhere = provenWay(this.anyColumn, '.', ',') ?? decimal;
    // Its one separator is before three digits: more decimals than a price is likely to have.
    const fits = decimal && text.includes(decimal) ? !isMoney : text.includes(group);
    if (!decimal || decimal !== local?.decimal || decimal !== elsewhere || !fits) {
      const fix =
        'import it with the defaultCountry that it was written in, or write it without a thousands separator and with two or four decimals';
      return { unclear: `${either}: ${fix}` };
    }
    return { number: decimal === '.' ? withPoint : withComma };
  }

  private read(text: string): Reading {
    if (text.length > MAX_LENGTH) return null;
    if (!/[\d０-９-]/.test(text)) {
      const truth = readTruth(text);
      return truth ? { truth } : null;
    }
    const known = this.remembered.get(text);
    if (known) return known.reading;
    // Japanese and Chinese keyboards type digits and signs in full width.
    const narrow = text.replace(/[！-～]/g, (wide) => wide.normalize('NFKC'));
    const amount = readAmount(narrow);
    if (amount) return { amount };
    const date = this.dates.read(narrow);
    const reading = date ? { date } : null;
    // Dates repeat down a column, and are slow to read. Amounts would only crowd them out.
    this.remembered.set(text, { reading });
    return reading;
  }
}

function waysOf(reading: { amount: AmountReadings } | { date: DateReadings }) {
  return 'date' in reading
    ? ({ ways: ['dmy', 'mdy'], values: [reading.date.dmy, reading.date.mdy] } as const)
    : ({ ways: ['.', ','], values: [reading.amount['.'], reading.amount[',']] } as const);
}

/** The one of two ways that some row proves, unless another row proves the other. */
function provenWay<Way extends keyof Proofs>(proofs: Proofs, one: Way, other: Way) {
  if (!proofs[one] === !proofs[other]) return undefined;
  return proofs[one] ? one : other;
}

function truthIn(column: Evidence, text: string, { kind, value }: Truth): FieldMeaning | undefined {
  const { noes, others, hasT, isYesOrNo } = column;
  const unclear = { unclear: `"${text}" may or may not mean false in its column: write FALSE` };
  // Without a T in the column, F is as likely to stand for female.
  if (/^f$/i.test(text) && !hasT) return others === 0 ? unclear : undefined;
  // Any text counts as true, so a lone S or X needs no meaning, and may well have another.
  if (kind === 'letter' && value && noes === 0) return undefined;
  if (kind === 'constant' || others === 0 || isYesOrNo) return { boolean: value };
  // An N among many other values is as likely to stand for north.
  return value || (kind === 'letter' && noes < others) ? undefined : unclear;
}
