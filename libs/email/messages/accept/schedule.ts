import { createRequire } from 'node:module';
import type * as Chrono from 'chrono-node/en';
import { isISO8601 } from 'class-validator';
import { invalid } from '#platform/errors';

const MAX_LENGTH = 100;
const MAX_AHEAD_MS = 30 * 24 * 60 * 60 * 1000;
// Allows for a slow clock or a late retry. Further back, it is a mistake that would send at once.
const MAX_BEHIND_MS = 15 * 60 * 1000;
const SHORT_DATE = /(?<![\d/.-])\d\d?(?:\/\d|([.-])\d\d?\1\d)/;
const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z|([+-]\d\d)(?::?(\d\d))?)?)?$/;

/** A time in ISO 8601 or English, in UTC unless it names a zone. */
export function readSchedule(field: string, input: unknown, now = new Date()): Date {
  const refusal = (fault: string) => invalid(field, `${field} ${fault}`);
  const text = typeof input === 'string' && input.length <= MAX_LENGTH ? input.trim() : '';
  if (SHORT_DATE.test(text)) {
    throw refusal('has a date that could be day first or month first: write it as YYYY-MM-DD');
  }
  const time = timeOf(text, now);
  if (!time || Number.isNaN(time.getTime())) {
    throw refusal('must be an ISO 8601 time, or English such as "in 1 hour" or "Friday at 3pm ET"');
  }
  if (time.getTime() - now.getTime() > MAX_AHEAD_MS) throw refusal('must be within 30 days');
  if (now.getTime() - time.getTime() > MAX_BEHIND_MS) throw refusal('is in the past');
  return time;
}

function timeOf(text: string, now: Date): Date | undefined {
  const iso = ISO.exec(text);
  if (iso) {
    // Date alone would take 30 February, and read a time with no zone in the server's own.
    const [, day = '', time = '00:00', hours = '+00', minutes = '00'] = iso;
    return isISO8601(day, { strict: true })
      ? new Date(`${day}T${time}${hours}:${minutes}`)
      : undefined;
  }
  // Loaded on first use: it is slow to load, and the worker never needs it.
  const { parse } = createRequire(import.meta.url)('chrono-node/en') as typeof Chrono;
  const seenFrom = (timezone: number) =>
    parse(text, { instant: now, timezone }, { forwardDate: true })[0];
  // "Tomorrow at 9am ET" means New York's tomorrow, which in its evening is not UTC's.
  const { start } = seenFrom(0) ?? {};
  const found = start && seenFrom(start.get('timezoneOffset') ?? 0);
  // The parser skips what it does not know, and that may be a time zone or a "not".
  return found?.text === text && !found.end ? found.date() : undefined;
}
