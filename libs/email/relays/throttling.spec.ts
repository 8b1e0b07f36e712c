import { ManagedRelay } from './managed-relay.js';

const REPLY = '454 Throttling failure';
const [heavy, light] = ['heavy', 'light'].map((name) => ({ accountId: name, key: name }));
const echoingLessons = {
  query: async (_, [, rate, isConfirmed]) => [{ rate, isConfirmed, lessonAgeMs: 0, waitMs: 0 }],
};

let now: number, relay: ManagedRelay;
beforeEach(() => {
  now = 10_000;
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  const config = { name: 'main', target: { folder: 'main' }, connections: 1 };
  relay = new ManagedRelay(config, echoingLessons, 30_000);
});
afterEach(() => {
  relay.close();
  jest.restoreAllMocks();
});

/** The relay takes one email, and then throttles both accounts. A second later the first guess is made. */
async function throttleAfter(recipients: number) {
  const { throttling } = relay;
  throttling.noteAccepted(heavy, now, recipients);
  for (const sender of [heavy, light]) throttling.slowDown(sender, 1, REPLY);
  now += 1000;
  await throttling.waitFor(1, 1);
}

test.each([
  [1, false],
  [50, true],
])(
  '3 s after an email to %d, throttling is still taken to be about speed: %s',
  async (count, is) => {
    await throttleAfter(count);
    now += 2000;
    expect(relay.throttling.slowDown(light, 1, REPLY)).toBe(is);
  },
);

test('the longer one email takes to pay off, the lower the learned pace', async () => {
  await throttleAfter(50);
  expect(relay.throttling.perSecond).toBeCloseTo(48.5);
  now += 3000;
  relay.throttling.slowDown(light, 1, REPLY);
  expect(relay.throttling.perSecond).toBeCloseTo(12.5);
});

test("a learned pace splits a throttled account's emails, unless it is the only one", async () => {
  await throttleAfter(50);
  const other = { accountId: 'other', key: 'other' };
  expect([
    relay.lines.maxRecipients(heavy),
    relay.lines.maxRecipients(other),
    relay.lines.maxRecipients(heavy, true),
  ]).toEqual([4, Infinity, Infinity]);
});
