import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { Grouper } from './grouper.js';

function recording(rules = {}, run = async (items) => items.map((item) => item * 10)) {
  const groups = [];
  return { groups, grouper: new Grouper((items) => (groups.push(items), run(items)), rules) };
}

test('items that arrive during a run share the next, and each gets its own result', async () => {
  let finish;
  const slow = new Promise((resolve) => (finish = resolve));
  const { groups, grouper } = recording({}, (items) => slow.then(() => items.map((n) => n * 10)));
  const results = [];
  for (const item of [1, 2, 3]) {
    results.push(grouper.add(item));
    await nextTurn();
  }
  finish();
  expect(await Promise.all(results)).toEqual([10, 20, 30]);
  expect(groups).toEqual([[1], [2, 3]]);
});

test('a group closes at its weight, and an item that goes alone joins none', async () => {
  const { groups, grouper } = recording({ maxWeight: 5, weigh: (item) => item });
  await Promise.all([...[2, 3, 9, 1].map((item) => grouper.add(item)), grouper.alone(4)]);
  expect(groups).toEqual([[4], [2, 3], [9], [1]]);
});

test("an item is in the next group, however many of another lane's are waiting", async () => {
  const { groups, grouper } = recording({ maxWeight: 3, laneOf: (item) => String(item < 100) });
  await Promise.all([1, 2, 3, 4, 5, 6, 7, 100].map((item) => grouper.add(item)));
  expect(groups).toEqual([
    [1, 100, 2],
    [3, 4, 5],
    [6, 7],
  ]);
});

test('an error fails its own group and not the next', async () => {
  const { grouper } = recording({ maxWeight: 2 }, async (items) => {
    if (items.includes(1)) throw new Error('down');
    return items;
  });
  const results = await Promise.allSettled([1, 2, 3].map((item) => grouper.add(item)));
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
});

test('splitting fails exactly the items at fault, and stores each other one once', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.boolean(), { maxLength: 40 }), async (isBad) => {
      const stored = [];
      const { grouper } = recording({ splitOn: () => true }, async (items) => {
        if (items.some((item) => isBad[item])) throw new Error('bad value');
        stored.push(...items);
        return items;
      });
      const results = await Promise.all(isBad.map((_, n) => grouper.add(n).catch(() => 'failed')));
      expect(results).toEqual(isBad.map((bad, n) => (bad ? 'failed' : n)));
      expect(stored.sort((a, b) => a - b)).toEqual(results.filter((result) => result !== 'failed'));
    }),
    { seed: 1 },
  ));

test("a lane's items do not wait while another's faults are found", async () => {
  const rules = { splitOn: () => true, laneOf: (item) => String(item < 100) };
  const { groups, grouper } = recording(rules, async (items) => {
    if (items.some((item) => item < 100)) throw new Error('bad value');
    return items;
  });
  await Promise.allSettled([1, 2, 3, 4, 5, 6, 100, 101, 102].map((item) => grouper.add(item)));
  expect(groups[1]).toEqual([100, 101, 102]);
});

test('a crowd goes in halves, in order', async () => {
  const { groups, grouper } = recording({ halveAbove: 3 });
  await Promise.all([1, 2, 3, 4, 5].map((item) => grouper.add(item)));
  expect(groups).toEqual([
    [1, 2, 3],
    [4, 5],
  ]);
});
