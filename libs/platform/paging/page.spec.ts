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
  expect(await pagesOf(120, 'x'.repeat(100_000), '1000')).toEqual([50, 50, 20]);
});
