import { isAboutLogin, type Attempt, type Refusals } from '#email/relays';
import type { Outcome } from '#handover';
import {
  resultFor,
  stateFrom,
  stillDue,
  withStatus,
  type Progress,
  type Results,
} from '../progress.js';

const HOUR_MS = 60 * 60 * 1000;
const GIVE_UP_MS = 4 * 24 * HOUR_MS;
const MAX_REPLY_LENGTH = 1000;

export interface Judged {
  envelopeTo: string[];
  resendOnUnknown: boolean;
}

/** 2 s, 4 s, 8 s and so on up to an hour, spread so that one burst does not return as one. */
export const backoffMs = (deferrals: number) =>
  Math.min(1000 * 2 ** deferrals, HOUR_MS) * (0.75 + Math.random() / 4);

const shortened = (reply: string) => reply.slice(0, MAX_REPLY_LENGTH).toWellFormed();

const isFinal = (reply: string) => reply.startsWith('5') && !isAboutLogin(reply);

export function withRefusals(progress: Progress, refused: Refusals): Progress {
  const results = { ...progress.results };
  for (const [address, reply] of Object.entries(refused)) {
    results[address] = { status: isFinal(reply) ? 'bounced' : 'deferred', reply: shortened(reply) };
  }
  return { ...progress, results };
}

export function afterAttempt(email: Judged, before: Progress, attempt: Attempt): Outcome<Progress> {
  const { ending, refused } = attempt;
  const reply = shortened(attempt.reply);
  const progress = withRefusals(before, refused);
  const rest = stillDue(email.envelopeTo, before.results).filter(
    (address) => !(address in refused),
  );
  switch (ending) {
    case 'accepted':
      return conclude(email, progress, resultFor(rest, 'sent', reply), reply);
    case 'refused':
      return conclude(
        email,
        progress,
        resultFor(rest, isFinal(reply) ? 'failed' : 'deferred', reply),
        reply,
      );
    case 'interrupted':
      return conclude(email, progress, resultFor(rest, 'deferred', reply), reply);
    case 'silent':
      return afterSilence(
        email,
        progress,
        rest,
        `The relay had the whole message and gave no answer: ${reply}`,
      );
    case 'unreachable': {
      // An outage uses up none of the message's retries, however long it lasts.
      const results = {
        ...before.results,
        ...resultFor(stillDue(email.envelopeTo, before.results), 'deferred', reply),
      };
      return { state: 'queued', delayMs: 1000, detail: reply, progress: { ...before, results } };
    }
    case 'withheld':
      return { state: 'queued', delayMs: 0, progress };
  }
}

/** SMTP has no way to ask, so these recipients may or may not have the message. */
export function afterSilence(email: Judged, progress: Progress, recipients: string[], why: string) {
  if (!email.resendOnUnknown || progress.resent) {
    return conclude(email, progress, resultFor(recipients, 'unknown', why), why);
  }
  const detail = `${why}. Resending once, as Sendonce-On-Unknown asked.`;
  return conclude(
    email,
    { ...progress, resent: true },
    resultFor(recipients, 'deferred', why),
    detail,
  );
}

/** Ends the email for everyone who is still due. */
export const giveUp = (email: Judged, progress: Progress, why: string) =>
  conclude(
    email,
    progress,
    resultFor(stillDue(email.envelopeTo, progress.results), 'failed', why),
    why,
  );

export function conclude(
  email: Judged,
  before: Progress,
  news: Results,
  detail: string,
): Outcome<Progress> {
  const progress = { ...before, results: { ...before.results, ...news } };
  const state = stateFrom(email.envelopeTo, progress.results);
  if (state !== 'queued') return { state, progress, detail };

  const { deferrals = 0, firstDeferredAt = Date.now() } = progress;
  if (Date.now() - firstDeferredAt > GIVE_UP_MS) {
    const [first = ''] = withStatus(email.envelopeTo, progress.results, 'deferred');
    return giveUp(
      email,
      progress,
      `Gave up after four days: ${progress.results[first]?.reply ?? detail}`,
    );
  }
  return {
    state,
    detail,
    delayMs: backoffMs(deferrals + 1),
    progress: { ...progress, deferrals: deferrals + 1, firstDeferredAt },
  };
}
