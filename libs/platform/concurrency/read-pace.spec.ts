import { KB, MB } from '#platform/units';
import { paceReading } from './read-pace.js';

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] }));
afterEach(() => void jest.useRealTimers());

test('inputs are read at a bounded rate, lanes in turn, and each to its end', async () => {
  let read = 0;
  const ended = { a: 0, b: 0 };
  async function readAll(lane, chunks) {
    for (; chunks > 0; chunks--, read += 64 * KB) await paceReading(lane, 64 * KB);
    ended[lane]++;
  }
  for (let inputs = 0; inputs < 100; inputs++) void readAll('a', 32);
  void readAll('b', 8);

  for (let ticks = 0; ended.a < 100; ticks++) {
    const before = read;
    await jest.advanceTimersByTimeAsync(10);
    expect(read - before).toBeLessThanOrEqual(3 * MB);
    expect(ended.b === 1 || ticks < 10).toBe(true);
    expect(ticks).toBeLessThan(400);
  }
  expect(read).toBeGreaterThan(200 * MB);
});
