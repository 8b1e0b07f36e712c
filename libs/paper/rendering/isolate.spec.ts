import fc from 'fast-check';
import { LetterRenderer } from './letter-renderer.js';

jest.mock('./letter-presses.js', () => ({ PRESS_COUNT: 1 }));

const design: any = { body: 'Hello', paper: 'us-letter', returnAddress: null, imageIds: [] };
const recipient: any = { name: 'Ann', addressLine1: '1 Main St', city: 'Norwich', country: 'US' };
const idsUpTo = (count) => Array.from({ length: count }, (_, index) => String(index));

/** Renders on a press that crashes whenever `crashes` says so. Its PDF lists its letters. */
function render(count, crashes: (task: string, ids: string[]) => boolean) {
  const run = async (_, task, { letters = [], files }) => {
    const ids = letters.map(({ id }) => id);
    if (crashes(task, ids)) throw new Error('Crashed');
    if (files) return files.flatMap(({ pdf }) => pdf);
    const placed = ids.map((id, index) => ({ id, firstPage: index + 1, pageCount: 1 }));
    return { pdf: ids, letters: placed, faults: [], pageCount: ids.length };
  };
  const letters = idsUpTo(count).map((id) => ({ id, recipient }));
  return new LetterRenderer({ run } as any, {} as any).render(design, letters);
}

test('a letter that always crashes the press fails alone, and the rest keep their places', () =>
  fc.assert(
    fc.asyncProperty(fc.subarray(idsUpTo(40), { maxLength: 5 }), async (bad) => {
      const good = idsUpTo(40).filter((id) => !bad.includes(id));
      expect(await render(40, (_, ids) => ids.some((id) => bad.includes(id)))).toEqual({
        pdf: good,
        pageCount: good.length,
        letters: good.map((id, index) => ({ id, firstPage: index + 1, pageCount: 1 })),
        faults: bad.map((id) => ({ id, reason: 'It could not be rendered: Crashed' })),
      });
    }),
    { seed: 4, numRuns: 30 },
  ));

test.each([1, 9])('one crash by chance fails none of %i letters', async (count) => {
  let calls = 0;
  expect(await render(count, () => ++calls === 1)).toMatchObject({ pageCount: count, faults: [] });
});

test('a template that always crashes fails its letters without trying each', async () => {
  let tries = 0;
  const { pdf, faults } = await render(500, (task) => task === 'render' && ++tries > 0);
  expect([pdf, faults.length]).toEqual([null, 500]);
  expect(tries).toBeLessThan(40);
});

test('parts that cannot be bound fail their letters', async () => {
  const { pdf, faults } = await render(501, (task) => task === 'bind');
  expect([pdf, faults.length]).toEqual([null, 501]);
});

test('a press that cannot work at all blames no letter', async () => {
  await expect(render(9, () => true)).rejects.toThrow('Crashed');
});
