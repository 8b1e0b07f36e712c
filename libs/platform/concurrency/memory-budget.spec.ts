import { MemoryBudget } from './memory-budget.js';

const MB = 1024 * 1024;

function full(waitMs?: number) {
  const budget = new MemoryBudget(16 * MB, waitMs);
  const [first, second, third] = [budget.open(), budget.open(), budget.open()];
  expect(first.grow(40 * MB)).toBeUndefined();
  expect(second.grow(16 * MB)).toBeUndefined();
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

test('modest inputs pass waiting uploads, which give up with a 503', async () => {
  const { budget, waiting } = full(10);
  expect(budget.open().grow(MB)).toBeUndefined();
  await expect(waiting).rejects.toMatchObject({ status: 503 });
});

test('a crowd is refused at once, and small inputs never', async () => {
  const { budget, first, waiting } = full();
  await expect(budget.open().grow(80 * MB)).rejects.toMatchObject({ status: 503 });
  expect(budget.open().grow(1000)).toBeUndefined();
  first.release();
  await waiting;
});
