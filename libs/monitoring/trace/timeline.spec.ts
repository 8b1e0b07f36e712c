import { emailAttemptOutcome } from './email-attempt.js';
import { timelineOf } from './timeline.js';
import { verdictOf } from './verdict.js';

const historyOf = (...entries) =>
  entries.map(([attempt, state, detail = '250 OK'], second) => {
    return { attempt, state, detail, at: new Date(second * 1000).toISOString() };
  });
const NO_ANSWER = 'The relay had the whole message and gave no answer';
const silence = (attempt) => [attempt, 'unknown', NO_ANSWER];
const resend = (attempt) => [attempt, 'queued', 'Resend asked for'];

test.each([
  ['Not sent yet', 'queued', [[1, 'queued', '451 Busy']]],
  [
    'Sent once',
    'sent',
    [
      [1, 'queued', '451 Busy'],
      [2, 'sent'],
    ],
  ],
  ['Sent once', 'sent', [silence(1), [1, 'sent']]],
  ['Not sent: failed', 'failed', [[1, 'failed', '550 No']]],
  ['May have been sent', 'unknown', [silence(1)]],
  ['May have been sent, up to twice', 'unknown', [silence(1), resend(1), silence(2)]],
  ['Marked as sent, at most once', 'sent', [silence(1), [1, 'sent', 'Marked as sent by hand']]],
  ['Sent, possibly twice', 'sent', [silence(1), resend(1), [2, 'sent']]],
  ['Sent, possibly 3 times', 'sent', [silence(1), resend(1), silence(2), resend(2), [3, 'sent']]],
  ['May have been sent; the resend did not go', 'failed', [silence(1), resend(1), [2, 'failed']]],
  [
    'Sent once',
    'sent',
    [
      [1, 'failed', '550 No'],
      [1, 'queued', 'Retried on request'],
      [2, 'sent'],
    ],
  ],
  // A late refusal settles the unknown, so the next attempt is no second copy.
  ['Sent once', 'sent', [silence(1), [1, 'queued', '451 Busy'], [2, 'sent']]],
  // One recipient was unknown while the email stayed queued for another.
  ['Sent, possibly twice', 'sent', [[1, 'queued', NO_ANSWER], resend(1), [2, 'sent']]],
  // The resend has dropped out of a long history.
  ['Sent, possibly twice', 'sent', [silence(1), [70, 'queued', '421 Busy'], [71, 'sent']]],
])('%s (%s)', (text, state: any, entries) => {
  expect(verdictOf({ state, history: historyOf(...entries) }).text).toBe(text);
});

test('an automatic resend counts as a possible second copy', () => {
  const history = historyOf([1, 'queued', 'No answer. Resending once.'], [2, 'sent']);
  expect(verdictOf({ state: 'sent', history, resentUnasked: true }).text).toBe(
    'Sent, possibly twice',
  );
});

test('an email that some recipients have is neither "sent" nor "not sent"', () => {
  for (const state of ['queued', 'canceled', 'sent'] as const) {
    expect(verdictOf({ state, history: [], partlySent: true }).text).toBe('Sent once, to some');
  }
});

test.each([
  ['May have been sent to some; others wait', { state: 'queued', partlyUnknown: true }],
  ['Sent to some, maybe to others', { state: 'unknown', partlySent: true }],
])('%s', (text, summary: any) => {
  expect(verdictOf({ history: [], ...summary })).toEqual({ tone: 'doubt', text });
});

test.each([
  ['Attempt 1: sent to some recipients', 'queued', '250 OK'],
  ['Attempt 1: sent to some recipients', 'unknown', '250 OK'],
  ['Attempt 1: sent', 'sent', 'Captured as a.eml, not sent'],
  ['Attempt 1: no clear answer', 'queued', NO_ANSWER],
  ['Attempt 1: relay not available', 'queued', 'The relay main is not taking mail: 421 Busy'],
  ['Attempt 1: ended, sent to only some recipients', 'sent', '550 No such user'],
  ['Attempt 1: ended, with some recipients still unknown', 'unknown', '550 No such user'],
  ['Canceled', 'unknown', 'Canceled'],
])('"%s" when an email is left %s by "%s"', (title, state, detail) => {
  const request = { createdAt: new Date(0), key: 'k', replays: [] };
  const timeline = timelineOf(request, historyOf([1, state, detail]), [], emailAttemptOutcome);
  expect(timeline[1].title).toBe(title);
});

test('replays fall between the attempts, in order of time', () => {
  const replays = [{ mismatch: true, count: 2, firstAt: new Date(500), lastAt: new Date(9000) }];
  const history = historyOf(silence(1), resend(1), [2, 'sent']);
  const timeline = timelineOf({ createdAt: new Date(0), key: 'k', replays }, history);
  expect(timeline.map(({ title }) => title)).toEqual([
    'Accepted',
    'Attempt 1: no clear answer',
    'Replayed twice with a different body',
    'Resend asked for',
    'Attempt 2: sent',
  ]);
});
