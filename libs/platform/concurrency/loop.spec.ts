import { Loop } from './loop.js';

test.each([
  [{}, 10],
  [{ restPerMs: 2 }, 4],
])('with %j, a backlog of 100 ms steps gets %d in a second', async (rules, steps) => {
  jest.useFakeTimers();
  const step = jest.fn(() => new Promise((resolve) => setTimeout(resolve, 100, true)));
  const loop = new Loop('Working', 60_000, step, rules).start();
  await jest.advanceTimersByTimeAsync(999);
  expect(step).toHaveBeenCalledTimes(steps);
  await Promise.all([loop.stop(), jest.runAllTimersAsync()]);
  jest.useRealTimers();
});
