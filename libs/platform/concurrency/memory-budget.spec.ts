import { newId, testAccountOf } from '#platform/ids';
import { MB } from '#platform/units';
import { MemoryBudget } from './memory-budget.js';

function full(waitMs?: number) {
  const budget = new MemoryBudget(32 * MB, waitMs);
  const [first, second, third] = [budget.open('a'), budget.open('a'), budget.open('a')];
  expect(first.grow(40 * MB)).toBeUndefined();
  expect(second.grow(15 * MB)).toBeUndefined();
  return { budget, first, second, third, waiting: third.grow(2 * MB) };
}

test.each(['first', 'second'])(
  'a reader that finds no room goes on when the %s ends',
  async (end) => {
    const holds = full();
    expect(holds.waiting).toBeInstanceOf(Promise);
    holds[end].release();
    await holds.waiting;
    expect(holds.third.grow(MB)).toBeUndefined();
  },
);

test('an account and its test mode have one input past their share between them', async () => {
  const [budget, account] = [new MemoryBudget(32 * MB), newId()];
  const [live, test] = [budget.open(account), budget.open(testAccountOf(account))];
  expect(live.grow(40 * MB)).toBeUndefined();
  const waiting = test.grow(40 * MB);
  expect(waiting).toBeInstanceOf(Promise);
  live.release();
  await waiting;
});

test('modest inputs pass waiting uploads, which give up with a 503', async () => {
  const { budget, waiting } = full(10);
  expect(budget.open('a').grow(MB)).toBeUndefined();
  await expect(waiting).rejects.toMatchObject({ status: 503 });
});

test('a crowd is refused at once, and small inputs never', async () => {
  const { budget, first, waiting } = full();
  await expect(budget.open('a').grow(80 * MB)).rejects.toMatchObject({ status: 503 });
  expect(budget.open('a').grow(1000)).toBeUndefined();
  first.release();
  await waiting;
});

test('an input of any size gets in beside a lane that has used up its share', async () => {
  const { budget, waiting } = full(10);
  const hold = budget.open('b');
  for (let read = 0; read < 60; read++) expect(hold.grow(MB)).toBeUndefined();
  await expect(waiting).rejects.toMatchObject({ status: 503 });
});

test('only three lanes at a time go past their share, and a fourth keeps its small one', async () => {
  const budget = new MemoryBudget(32 * MB);
  const large = ['a', 'b', 'c', 'd'].map((lane) => budget.open(lane));
  const [a, b, c, d] = large.map((hold) => hold.grow(40 * MB));
  expect([a, b, c, d]).toEqual([undefined, undefined, undefined, expect.any(Promise)]);
  expect(budget.open('e').grow(2 * MB)).toBeUndefined();
  large[0].release();
  await d;
});

test('a lane has at most 1,024 readers waiting, however little each has read', async () => {
  const budget = new MemoryBudget();
  const holds = Array.from({ length: 4000 }, () => budget.open('a'));
  const answers = holds.map((hold) => hold.grow(40_000)?.catch(() => hold.release()));
  await new Promise(setImmediate);
  const settled = await Promise.all(answers.map((answer) => Promise.race([answer, 'waiting'])));
  expect(settled.filter((answer) => answer === 'waiting')).toHaveLength(1024);
  for (const hold of holds) hold.release();
  await Promise.all(answers);
});
