import { StandbyPress } from './standby-press.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

async function triesInFiveMinutes({ isShared, staysReady }) {
  const db = { query: async () => (isShared ? [{}] : []) };
  const presses = { keepOneReady: jest.fn(async () => staysReady) };
  const standby = new StandbyPress(db, presses);
  standby.onApplicationBootstrap();
  await jest.advanceTimersByTimeAsync(299_000);
  standby.onModuleDestroy();
  return presses.keepOneReady.mock.calls.length;
}

test('a press is kept ready only where paper is shared', async () => {
  expect(await triesInFiveMinutes({ isShared: false, staysReady: true })).toBe(0);
  // More often than a press's minute of idle time.
  expect(await triesInFiveMinutes({ isShared: true, staysReady: true })).toBeGreaterThan(10);
});

test('a press that cannot be kept is not started again and again', async () => {
  expect(await triesInFiveMinutes({ isShared: true, staysReady: false })).toBe(1);
});
