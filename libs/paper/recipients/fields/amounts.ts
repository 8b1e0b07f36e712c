import { plainDecimal, type DecimalMark } from '#paper/tables';

/** The exact decimal that a text is, for each decimal mark with which it makes sense. */
export type AmountReadings = Partial<Record<DecimalMark, string>> & {
  /** Set where it helps to choose between two readings. */
  isMoney?: boolean;
};

const CURRENCY_CODES = new Set(Intl.supportedValuesOf('currency'));
const CURRENCY_SIGN =
  /^(?:[A-Z]{0,3}\p{Sc}[A-Z]{0,3}|[Kk]r\.?|zł|Kč|Ft|lei|лв\.?|руб\.?|грн\.?|S?Fr\.?|Rs\.?|Rp|RM|TL|S\/\.?|[Ee]uros?|円|元|원)$/u;
const DIGITS = /^([^\d.,]*(?:\p{L}\.|\/\.)?[^\d.,]*)([.,]?\d(?:[\d.,'’ ]*\d)?)(\D*)$/u;
const WITH_EXPONENT = /^(-?\d)(?:[.,](\d{1,14}))?e([-+]\d\d?)$/i;
/** In thousands, or in India's lakhs and crores, with one separator throughout. */
const GROUPED = /^[1-9]\d{0,2}([.,'’ ])(?:(?:\d{3}\1)*|(?:\d{2}\1)+)\d{3}$/;

/** Most amounts are written so, and reading them by the general rules is much slower. */
const WITH_CENTS = /^[$£€]?(0|[1-9]\d*|[1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*)([.,])(\d\d)(?: ?€)?$/;

/** Reads `1.250,50 €`, `($1,250.50)`, `CHF 1'250.–` and `15%`. `text` has been tidied. */
export function readAmount(text: string): AmountReadings | undefined {
  const common = WITH_CENTS.exec(text);
  if (common && common[2] !== common[3]) {
    const [, whole = '', group, mark, cents = ''] = common;
    const fraction = cents === '00' ? '' : `.${cents.endsWith('0') ? cents.charAt(0) : cents}`;
    const exact = (group ? whole.replaceAll(group, '') : whole) + fraction;
    return mark === '.' ? { '.': exact } : { ',': exact };
  }

  // Accounting formats show zero as a dash after or before the currency.
  const zero = !/\d/.test(text) && /^(\S*?) ?- ?(\S*)$/.exec(text);
  if (zero && isCurrency(`${zero[1]}${zero[2]}`)) return { '.': '0', ',': '0' };

  const [, lead, decimals = '', exponent] = WITH_EXPONENT.exec(text) ?? [];
  // A spreadsheet shortens a long number to 1.23457E+11, and the rest of its digits are lost.
  if (lead && decimals.length >= Number(exponent)) {
    const exact = plainDecimal(Number(`${lead}.${decimals}e${exponent}`));
    return { '.': exact, ',': exact };
  }

  const [, before = '', digits, after = ''] = DIGITS.exec(text) ?? [];
  if (!digits) return undefined;
  // In 1.250,- the dash stands for no cents.
  const noCents = /^([.,])[-–—]+/.exec(after);
  const around = `${before} ${after.slice(noCents?.[0].length)}`;
  const signs = around.replace(/[^-−–+()]/g, '');
  const unit = around.replace(/[-−–+()]/g, '').trim();
  const isMoney = isCurrency(unit);
  if (!/^([-−–+]|\(\))?$/.test(signs) || (unit && unit !== '%' && !isMoney)) return undefined;
  if (
    signs &&
    (signs === '()' ? !before.includes('(') || !after.includes(')') : after.includes('+'))
  )
    return undefined;

  const written = noCents ? `${digits}${noCents[1]}0` : digits;
  const read = (mark: DecimalMark) => {
    const size = decimalOf(written, mark, unit === '%');
    return size && size !== '0' && signs && signs !== '+' ? `-${size}` : size;
  };
  const readings = { '.': read('.'), ',': read(','), isMoney };
  return (readings['.'] ?? readings[',']) ? readings : undefined;
}

const isCurrency = (unit: string) => CURRENCY_CODES.has(unit) || CURRENCY_SIGN.test(unit);

function decimalOf(written: string, mark: DecimalMark, isPercent: boolean): string | undefined {
  const [grouped = '', decimals = '', more] = written.split(mark);
  if (more !== undefined || /\D/.test(decimals)) return undefined;
  // Leading zeros make it a code, such as an account number.
  if (!/^(0|[1-9]\d*)?$/.test(grouped) && !GROUPED.test(grouped)) return undefined;
  let [whole, fraction] = [grouped.replace(/\D/g, ''), decimals];
  if (isPercent)
    [whole, fraction] = [whole.slice(0, -2), whole.slice(-2).padStart(2, '0') + fraction];
  fraction = fraction.replace(/0+$/, '');
  return (whole || '0') + (fraction && `.${fraction}`);
}
