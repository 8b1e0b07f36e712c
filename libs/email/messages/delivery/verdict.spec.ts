import fc from 'fast-check';
import { readAttempt } from './read-attempt.js';
import {
  afterAttempt,
  afterSilence,
  backoffMs,
  endSuspense,
  nextRecipients,
  withResults,
} from './verdict.js';

const email = { envelopeTo: ['a', 'b'], resendOnUnknown: false };
const statusesOf = ({ progress }) => email.envelopeTo.map((to) => progress.results[to]?.status);

function after(progress, attempt, ruling?, of = email): any {
  const to = nextRecipients(of, progress);
  const reading = readAttempt(to, 'main', { step: 'data', ...attempt });
  if (attempt.ending !== 'silent')
    return afterAttempt(of, progress, to, reading, attempt.reply, ruling);
  const recipients = to.filter((address) => !(address in attempt.refused));
  return afterSilence(
    of,
    withResults(progress, reading.results),
    { relay: 'main', recipients, attempt: 1 },
    '',
  );
}

test.each([
  ['accepted', '250 Ok', {}, 'sent', ['sent', 'sent']],
  ['accepted', '250 Ok', { b: '550 No' }, 'sent', ['sent', 'bounced']],
  ['accepted', '250 Ok', { b: '451 Later' }, 'queued', ['sent', 'deferred']],
  ['accepted', '250 Ok', { b: '530 Log in' }, 'queued', ['sent', 'deferred']],
  ['accepted', '250 Ok', { a: '554 Relay access denied' }, 'queued', ['deferred', 'sent']],
  ['accepted', '250 Ok', { b: '552 Too many recipients' }, 'queued', ['sent', undefined]],
  ['refused', '554 Spam', {}, 'failed', ['failed', 'failed']],
  ['refused', '554 Spam', { b: '451 Later' }, 'queued', ['failed', 'deferred']],
  ['refused', '451 Later', { b: '550 No' }, 'queued', ['deferred', 'bounced']],
  ['interrupted', 'Closed', {}, 'queued', ['deferred', 'deferred']],
  ['silent', 'Closed', { a: '451 Later' }, 'queued', ['deferred', 'unknown']],
  ['silent', 'Closed', {}, 'unknown', ['unknown', 'unknown']],
])(
  '%s with "%s" and refusals %j is %s, when it is its own fault',
  (ending, reply, refused, state, statuses) => {
    const outcome = after({ results: {} }, { ending, reply, refused });
    expect([outcome.state, statusesOf(outcome)]).toEqual([state, statuses]);
  },
);

test('waits grow from seconds to an hour', () => {
  expect(backoffMs(1)).toBeLessThanOrEqual(2000);
  expect(backoffMs(6)).toBeGreaterThan(backoffMs(5));
  expect(Math.ceil(backoffMs(2000) / 900_000)).toBe(4);
});

test('deferrals give up after four days of their own waits, and waiting for the relay never does', () => {
  const later = { ending: 'refused', reply: '451 Later', refused: {} };
  let outcome = after({ results: {} }, later);
  let days = 0;
  while (outcome.state === 'queued') {
    days += outcome.delayMs / 86_400_000;
    const waited = after(outcome.progress, later, { kind: 'blocked', delayMs: 1 });
    expect([waited.state, waited.progress.deferrals]).toEqual([
      'queued',
      outcome.progress.deferrals,
    ]);
    outcome = after(waited.progress, later);
  }
  expect([Math.round(days), outcome.detail]).toEqual([4, 'Gave up after four days: 451 Later']);
});

test('whatever the relay does, nobody gets a second copy unasked, and all who can get one do', () => {
  const envelopeTo = [...'abcdefghijkl'];
  const replies = [
    '451 Later',
    '550 No',
    '550 User unknown',
    '552 Too many recipients',
    '554 Relay access denied',
  ];
  const step = fc.record({
    ending: fc.constantFrom('accepted', 'refused', 'interrupted', 'silent'),
    reply: fc.constantFrom(...replies),
    refusals: fc.dictionary(fc.constantFrom(...envelopeTo), fc.constantFrom(...replies)),
    kind: fc.constantFrom(
      'own',
      'deferred',
      'suspense',
      'slower',
      'elsewhere',
      'ask_another',
      'blocked',
    ),
    isExcused: fc.boolean(),
  });
  const healthy = Array(24).fill({ ending: 'accepted', reply: '250 Ok', refusals: {} });
  fc.assert(
    fc.property(fc.boolean(), fc.array(step), (resendOnUnknown, steps) => {
      const of = { envelopeTo, resendOnUnknown };
      const mayHave = Object.fromEntries(envelopeTo.map((to) => [to, 0]));
      let progress: any = { results: {} };
      for (const { ending, reply, refusals, kind, isExcused } of [...steps, ...healthy]) {
        const refused = {};
        for (const to of nextRecipients(of, progress)) {
          if (refusals[to]) refused[to] = refusals[to];
          else if (ending === 'accepted' || ending === 'silent') mayHave[to]++;
        }
        ({ progress } = after(
          progress,
          { ending, reply, refused },
          kind && { kind, delayMs: 1 },
          of,
        ));
        progress = withResults(progress, endSuspense(progress.results, isExcused));
      }
      for (const [to, copies] of Object.entries(mayHave)) {
        const { status } = progress.results[to];
        expect(['sent', 'unknown', 'bounced', 'failed']).toContain(status);
        expect(copies).toBeLessThanOrEqual(resendOnUnknown ? 2 : 1);
        if (!resendOnUnknown) expect(['sent', 'unknown'].includes(status)).toBe(copies === 1);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
