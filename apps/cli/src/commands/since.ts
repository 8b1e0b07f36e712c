import { parse } from 'chrono-node/en';
import { DateTime } from 'luxon';

const FULL_DATE = /^\d{4}-\d\d-\d\d/;
// The parser reads "2M" as two minutes, where some tools mean two months.
const MINUTES_OR_MONTHS = /\d\s*M\b/;

/** A past time: ISO 8601, in UTC unless it names a zone, or how long ago it was. */
export function readSince(input: string, now = new Date()): Date {
  const text = input.trim();
  const refusal = (fault: string) => new Error(`--since ${JSON.stringify(input)} ${fault}`);
  if (MINUTES_OR_MONTHS.test(text)) throw refusal('could be minutes or months: write the word');
  const time = FULL_DATE.test(text)
    ? DateTime.fromISO(text.replace(' ', 'T'), { zone: 'utc' }).toJSDate()
    : timeAgo(text, now);
  if (!time || Number.isNaN(time.getTime())) {
    throw refusal(
      'is not a clear time. Give ISO 8601, such as 2026-03-01 or 2026-03-01T14:30+01:00, ' +
        'or how long ago, such as 2h or "2 hours ago"',
    );
  }
  if (time > now) throw refusal('is in the future. A time with no zone is read as UTC');
  return time;
}

/** Only a length of time is taken: "yesterday", "9am" and "1/2" each have several readings. */
function timeAgo(text: string, now: Date): Date | undefined {
  const phrase = `${text.replace(/\s+ago$/i, '')} ago`;
  const [found] = parse(phrase, { instant: now, timezone: 0 });
  // The parser skips what it does not know, so the match must be the whole text.
  return found?.text === phrase ? found.date() : undefined;
}
