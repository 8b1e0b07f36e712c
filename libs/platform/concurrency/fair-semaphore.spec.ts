import { setImmediate as nextTurn } from 'node:timers/promises';
import { FairSemaphore } from './fair-semaphore.js';

test('waiting lanes take turns, each in its own order', async () => {
  const turns = new FairSemaphore(1);
  const order = [];
  const names = ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1'];
  await Promise.all(names.map((name) => turns.take(name[0], async () => order.push(name))));
  expect(order).toEqual(['a1', 'a2', 'b1', 'c1', 'a3', 'b2', 'a4']);
});

test('no more run than there are places, and a failure gives its place back', async () => {
  const turns = new FairSemaphore(2);
  let running = 0;
  const peaks = [];
  const work = async () => {
    peaks.push(++running);
    await nextTurn();
    running--;
    throw new Error('failed');
  };
  for (let round = 0; round < 2; round++) {
    await Promise.allSettled(['a', 'b', 'a', 'c'].map((lane) => turns.take(lane, work)));
  }
  expect(peaks).toEqual([1, 2, 2, 2, 1, 2, 2, 2]);
});

test('a lane with endless work holds only its share, and another goes straight in', async () => {
  const turns = new FairSemaphore(3, { perLane: 2 });
  const finishers = [];
  const endless = () => new Promise((finish) => finishers.push(finish));
  for (let count = 0; count < 5; count++) void turns.take('a', endless);
  expect(await turns.take('b', async () => 'done')).toBe('done');
  await nextTurn();
  expect(finishers).toHaveLength(2);
  finishers[0]();
  await nextTurn();
  expect(finishers).toHaveLength(3);
});
