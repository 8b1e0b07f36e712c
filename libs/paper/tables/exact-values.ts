const SPREADSHEET_DIGITS = new Intl.NumberFormat('en', {
  useGrouping: false,
  maximumSignificantDigits: 15,
});

/**
 * A number with no exponent, to the 15 digits that a spreadsheet keeps. The digits past those are
 * binary noise: a sheet stores the sum of 1.1 and 2.2 as 3.3000000000000003.
 */
export function plainDecimal(value: number): string {
  const text = String(value);
  if (Number.isSafeInteger(value) || (text.length <= 15 && !text.includes('e'))) return text;
  return SPREADSHEET_DIGITS.format(value);
}

const padded = (part: number) => String(part).padStart(2, '0');

/** From year, month, day and any time of day. Gives nothing for a day or time that does not exist. */
export function isoDate(parts: readonly number[]): string | undefined {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = parts;
  const exists =
    year >= 1000 &&
    year <= 9999 &&
    month >= 1 &&
    month <= 12 &&
    day >= 1 &&
    day <= new Date(Date.UTC(year, month, 0)).getUTCDate() &&
    hour < 24 &&
    minute < 60 &&
    second < 60;
  if (!exists) return undefined;
  const date = `${year}-${padded(month)}-${padded(day)}`;
  return hour || minute || second
    ? `${date}T${[hour, minute, second].map(padded).join(':')}`
    : date;
}
