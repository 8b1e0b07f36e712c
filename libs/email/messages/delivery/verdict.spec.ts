import fc from 'fast-check';
import { stillDue } from '../progress.js';
import { afterAttempt, backoffMs } from './verdict.js';

const DAY_MS = 24 * 3600_000;
const email = { envelopeTo: ['a', 'b'], resendOnUnknown: false };
const statusesOf = ({ progress }) => email.envelopeTo.map((to) => progress.results[to]?.status);

test.each([
  ['accepted', '250 Ok', {}, 'sent', ['sent', 'sent']],
  ['accepted', '250 Ok', { b: '550 No' }, 'sent', ['sent', 'bounced']],
  ['accepted', '250 Ok', { b: '451 Later' }, 'queued', ['sent', 'deferred']],
  ['accepted', '250 Ok', { b: '530 Log in' }, 'queued', ['sent', 'deferred']],
  ['refused', '554 Spam', {}, 'failed', ['failed', 'failed']],
  ['refused', '554 Spam', { b: '451 Later' }, 'queued', ['failed', 'deferred']],
  ['refused', '451 Later', { b: '550 No' }, 'queued', ['deferred', 'bounced']],
  ['interrupted', 'Closed', {}, 'queued', ['deferred', 'deferred']],
  ['unreachable', '535 Wrong password', {}, 'queued', ['deferred', 'deferred']],
  ['withheld', 'Paused', {}, 'queued', [undefined, undefined]],
  ['silent', 'Closed', { b: '451 Later' }, 'unknown', ['unknown', 'deferred']],
])('%s with "%s" and refusals %j is %s', (ending, reply, refused, state, statuses) => {
  const outcome = afterAttempt(email, { results: {} }, { ending, reply, refused });
  expect([outcome.state, statusesOf(outcome)]).toEqual([state, statuses]);
});

test('waits grow from seconds to an hour', () => {
  expect(backoffMs(1)).toBeLessThanOrEqual(2000);
  expect(backoffMs(6)).toBeGreaterThan(backoffMs(5));
  expect(Math.ceil(backoffMs(2000) / 900_000)).toBe(4);
});

test('deferrals give up after four days, and an outage never does', () => {
  const after = (days, ending) =>
    afterAttempt(
      email,
      { results: {}, deferrals: 90, firstDeferredAt: Date.now() - days * DAY_MS },
      { ending, reply: '451 Later', refused: {} },
    );
  expect(after(3.9, 'refused').state).toBe('queued');
  expect(after(4.1, 'refused')).toMatchObject({
    state: 'failed',
    detail: expect.stringMatching(/four days: 451 Later/),
  });
  expect(after(30, 'unreachable').state).toBe('queued');
});

test('whatever the relay does, nobody gets a second copy unless one resend was asked for', () => {
  const refusal = fc.constantFrom(undefined, undefined, '451 Later', '550 No');
  const attempt = fc.record({
    ending: fc.constantFrom(
      'accepted',
      'refused',
      'interrupted',
      'unreachable',
      'withheld',
      'silent',
    ),
    reply: fc.constantFrom('451 Later', '554 No'),
    refusals: fc.record({ a: refusal, b: refusal }),
  });
  fc.assert(
    fc.property(fc.boolean(), fc.array(attempt, { minLength: 1 }), (resendOnUnknown, attempts) => {
      const mayHave = { a: 0, b: 0 };
      let outcome: any = { state: 'queued', progress: { results: {} } };
      for (const { ending, reply, refusals } of attempts) {
        if (outcome.state !== 'queued') break;
        const refused = {};
        for (const to of stillDue(email.envelopeTo, outcome.progress.results)) {
          if (refusals[to]) refused[to] = refusals[to];
          else if (ending === 'accepted' || ending === 'silent') mayHave[to]++;
        }
        outcome = afterAttempt({ ...email, resendOnUnknown }, outcome.progress, {
          ending,
          reply,
          refused,
        });
      }
      for (const [to, copies] of Object.entries(mayHave)) {
        expect(copies).toBeLessThanOrEqual(resendOnUnknown ? 2 : 1);
        const mayBeThere = ['sent', 'unknown'].includes(outcome.progress.results[to]?.status);
        if (!resendOnUnknown) expect(mayBeThere).toBe(copies === 1);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
