import { setImmediate as nextPass } from 'node:timers/promises';
import { runInLane } from '#platform/concurrency';
import { pageOf } from './page.js';

const idOf = (n: number) => `00000000-0000-7000-8000-${String(n + 1).padStart(12, '0')}`;

async function pagesOf(count: number, text: string, limit: string) {
  const rows = Array.from({ length: count }, (_, n) => ({ id: idOf(n), text }));
  const read = async ({ cursor, take }) => rows.filter(({ id }) => id > cursor).slice(0, take);
  const pages: string[][] = [];
  let cursor: string | null | undefined;
  do {
    const page = await pageOf({ limit, cursor }, read, { order: 'ASC' });
    pages.push(page.data.map(({ id }) => id));
    cursor = page.nextCursor;
  } while (cursor);
  expect(pages.flat()).toEqual(rows.map(({ id }) => id));
  return pages.map(({ length }) => length);
}

test('pages of small items are as long as was asked', async () => {
  expect(await pagesOf(260, 'x', '130')).toEqual([130, 130]);
});

test('a page of large items ends early, and the next goes on from there', async () => {
  expect(await pagesOf(120, 'x'.repeat(100_000), '1000')).toEqual([42, 42, 36]);
});

test("an account's pages are weighed in its turns, however many it asks for", async () => {
  const stepsByPass = [0];
  // Longer than half of a turn, so no more than two fit in one.
  const slowStep = () => {
    stepsByPass[stepsByPass.length - 1]++;
    for (const end = performance.now() + 6; performance.now() < end;);
  };
  const read = async () => [0, 1, 2].map((n) => ({ id: idOf(n), toJSON: () => (slowStep(), n) }));
  let isDone = false;
  const pages = Array.from({ length: 5 }, () => runInLane('shop', () => pageOf({}, read)));
  void Promise.all(pages).then(() => (isDone = true));
  while (!isDone) {
    await nextPass();
    stepsByPass.push(0);
  }
  expect(stepsByPass.reduce((sum, steps) => sum + steps)).toBe(15);
  expect(Math.max(...stepsByPass)).toBeLessThanOrEqual(4);
});

test('large items are read ten at a time, and small ones fifty', async () => {
  const takesFor = async (text: string) => {
    const rows = Array.from({ length: 200 }, (_, n) => ({ id: idOf(n), text }));
    const takes: number[] = [];
    const read = async ({ cursor, take }) => {
      takes.push(take);
      return rows.filter(({ id }) => id > cursor).slice(0, take);
    };
    await pageOf({ limit: '110' }, read, { order: 'ASC' });
    return takes;
  };
  expect(await takesFor('x'.repeat(100_000))).toEqual([11, 11, 11, 11, 11]);
  expect(await takesFor('x')).toEqual([11, 51, 51]);
});
