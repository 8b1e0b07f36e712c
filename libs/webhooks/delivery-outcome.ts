import type { Outcome } from '#handover';
import { retryAfterSeconds } from '#platform/http-client';
import type { WebhookAttempt } from './webhook-attempt.entity.js';

const MINUTE = 60;
const HOUR = 60 * MINUTE;
/** The wait after each failure. They add up to a little over a day. */
const RETRY_SECONDS = [
  2,
  10,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  30 * MINUTE,
  HOUR,
  2 * HOUR,
  4 * HOUR,
  8 * HOUR,
  9 * HOUR,
];
const MAX_RETRY_AFTER_SECONDS = 9 * HOUR;

/** By Standard Webhooks, this status asks for no more events. */
export const GONE = 410;

/** Counted here because a lease's attempt also rises when a worker dies or stops. */
export interface Progress {
  failures: number;
}

export function outcomeOf(
  { httpStatusCode, response }: Pick<WebhookAttempt, 'httpStatusCode' | 'response'>,
  failures: number,
  retryAfter = '',
): Outcome<Progress> {
  const detail = httpStatusCode === 0 ? response : `The endpoint answered ${httpStatusCode}`;
  if (httpStatusCode >= 200 && httpStatusCode < 300) return { state: 'sent', detail };
  const scheduled = RETRY_SECONDS[failures];
  if (scheduled === undefined || httpStatusCode === GONE) return { state: 'failed', detail };
  const seconds = Math.max(
    scheduled,
    Math.min(retryAfterSeconds(retryAfter), MAX_RETRY_AFTER_SECONDS),
  );
  // Spread out, so that an endpoint that comes back is not met by every retry at once.
  const delayMs = seconds * (1000 + 100 * Math.random());
  return { state: 'queued', delayMs, detail, progress: { failures: failures + 1 } };
}
