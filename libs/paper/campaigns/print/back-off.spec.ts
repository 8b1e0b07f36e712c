import { BackOff } from './back-off.js';

afterEach(() => void jest.restoreAllMocks());

test("an account's failures stop the others for 2 s at most, and their success does not end its wait", () => {
  let now = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  const backOff = new BackOff();
  let waitMs = 0;
  for (let tries = 0; tries < 10; tries++) {
    now += waitMs;
    waitMs = backOff.noteFailure('a', 'Too large');
  }
  expect([waitMs, backOff.isStopped]).toEqual([30_000, true]);

  now += 2000;
  expect([backOff.isStopped, backOff.isResting('b')]).toEqual([false, false]);
  expect(backOff.health).toEqual({ trouble: 'Too large' });
  backOff.noteTaken('b');
  expect([backOff.isResting('a'), backOff.health.trouble]).toEqual([true, undefined]);
});
