import fc from 'fast-check';
import type { ListWindow } from './keyset.js';
import { pageOf } from './page.js';
import { resendList } from './resend-list.js';

const tables = fc.uniqueArray(fc.uuid(), { maxLength: 30 }).map((ids) => ids.sort());
const limits = fc.integer({ min: 1, max: 10 }).map(String);
const SEEDED = { seed: 1 };

/** What a query does with a window, over ids in ascending order. */
const readerOf =
  (ids: string[]) =>
  async ({ operator, cursor, order, take }: ListWindow) => {
    const matching = ids.filter((id) => (operator === '<' ? id < cursor : id > cursor));
    return (order === 'ASC' ? matching : matching.reverse()).slice(0, take).map((id) => ({ id }));
  };

test.each(['ASC', 'DESC'] as const)('following nextCursor gives each row once, %s', (order) =>
  fc.assert(
    fc.asyncProperty(tables, limits, async (ids, limit) => {
      const pages = [];
      let cursor;
      do {
        const page = await pageOf({ limit, cursor }, readerOf(ids), { order });
        pages.push(page.data.map(({ id }) => id));
        cursor = page.nextCursor?.toUpperCase();
      } while (cursor && pages.length <= ids.length);
      expect(pages.flat()).toEqual(order === 'ASC' ? ids : ids.toReversed());
      expect(pages).toHaveLength(Math.max(1, Math.ceil(ids.length / Number(limit))));
    }),
    SEEDED,
  ),
);

test("after and before give an item's nearest neighbors, newest first", () =>
  fc.assert(
    fc.asyncProperty(tables, limits, async (ids, limit) => {
      const newestFirst = ids.toReversed().map((id) => ({ id }));
      const size = Number(limit);
      for (const [at, { id }] of newestFirst.entries()) {
        const [newer, older] = [newestFirst.slice(0, at), newestFirst.slice(at + 1)];
        expect(await resendList({ limit, after: id }, readerOf(ids))).toEqual({
          object: 'list',
          has_more: older.length > size,
          data: older.slice(0, size),
        });
        expect(await resendList({ limit, before: id }, readerOf(ids))).toEqual({
          object: 'list',
          has_more: newer.length > size,
          data: newer.slice(-size),
        });
      }
    }),
    SEEDED,
  ));

test('a page ends with the item that takes it past 4 MB, even if small ones came first', async () => {
  const ids = fc.sample(fc.uuid(), { numRuns: 100, seed: 1 }).sort();
  const read = async (window) =>
    (await readerOf(ids)(window)).map(({ id }) => ({
      id,
      text: 'x'.repeat(ids.indexOf(id) < 10 ? 1 : 1024 * 1024),
    }));
  const { data, nextCursor } = await pageOf({}, read, { order: 'ASC' });
  expect([data.length, nextCursor]).toEqual([14, ids[13]]);
});
