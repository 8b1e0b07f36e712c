import { Readable } from 'node:stream';
import { setImmediate as nextPass } from 'node:timers/promises';
import { KB, MB } from '#platform/units';
import { discard } from './discard.js';

const CHUNK = Buffer.alloc(64 * KB);

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] }));
afterEach(() => void jest.useRealTimers());

test('inputs are dropped at a bounded rate, lanes in turn, and each to its end', async () => {
  let read = 0;
  const inputOf = (chunks) =>
    new Readable({
      highWaterMark: 0,
      read() {
        read += CHUNK.length;
        this.push(chunks-- > 0 ? CHUNK : null);
      },
    });
  const flood = Array.from({ length: 100 }, () => inputOf(32));
  const other = inputOf(8);
  for (const input of flood) discard(input, 'a');
  discard(other, 'b');
  await nextPass();

  for (let ticks = 0; !flood.every(({ readableEnded }) => readableEnded); ticks++) {
    const before = read;
    jest.advanceTimersByTime(10);
    await nextPass();
    expect(read - before).toBeLessThanOrEqual(3 * MB);
    expect(other.readableEnded || ticks < 10).toBe(true);
    expect(ticks).toBeLessThan(400);
  }
  expect(read).toBeGreaterThan(200 * MB);
});
