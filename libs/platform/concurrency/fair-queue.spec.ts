import { FairQueue } from './fair-queue.js';

const drain = (queue: FairQueue<string>) => Array.from({ length: queue.size }, () => queue.shift());

test('rank orders a lane, and gives it no more turns than another', () => {
  const queue = new FairQueue<string>();
  for (const name of ['a2', 'a0', 'a1', 'a0', 'b2', 'b2'])
    queue.push(name[0], name, Number(name[1]));
  expect(queue.peek()).toBe('a0');
  expect(drain(queue)).toEqual(['a0', 'b2', 'a0', 'b2', 'a1', 'a2']);
});

test('the last rank gets one turn in ten, however busy the first is', () => {
  const queue = new FairQueue<string>();
  for (let count = 0; count < 100; count++) {
    queue.push('a', 'urgent', 0);
    queue.push('a', 'bulk', 2);
  }
  expect(
    drain(queue)
      .slice(0, 100)
      .filter((item) => item === 'bulk'),
  ).toHaveLength(10);
});

test('removing some leaves the rest in their order', () => {
  const queue = new FairQueue<string>();
  for (const name of ['a1', 'b1', 'a2', 'c1', 'a3']) queue.push(name[0], name);
  expect(queue.remove((name) => name === 'a2' || name === 'b1')).toEqual(['a2', 'b1']);
  expect(drain(queue)).toEqual(['a1', 'c1', 'a3']);
});
