import { setImmediate as nextPass } from 'node:timers/promises';
import { HeadStart } from './head-start.js';

function lineOf(places: number, names: string[], work = async (name: string) => name) {
  const headStart = new HeadStart(places);
  const begun: string[] = [];
  const waiters = names.map((name) => {
    let admit;
    const waited = headStart.during(new Promise((resolve) => (admit = resolve)), () => {
      begun.push(name);
      return work(name);
    });
    return async () => {
      admit();
      const { working } = await waited;
      await nextPass();
      return working;
    };
  });
  return { begun, waiters };
}

test('only the first few begin, and each turn lets one more', async () => {
  const { begun, waiters } = lineOf(2, ['a', 'b', 'c', 'd']);
  await nextPass();
  expect(begun).toEqual(['a', 'b']);
  expect(await waiters[0]()).toBe('a');
  expect(begun).toEqual(['a', 'b', 'c']);
});

test('one who overtakes the line does not wait for a place, and is not begun later', async () => {
  const { begun, waiters } = lineOf(1, ['a', 'urgent', 'c']);
  expect(await waiters[1]()).toBeUndefined();
  await waiters[0]();
  expect(begun).toEqual(['a', 'c']);
});

test('work that fails says so at its turn, and frees its place', async () => {
  const { begun, waiters } = lineOf(1, ['a', 'b'], (name) => Promise.reject(new Error(name)));
  await nextPass();
  await expect(waiters[0]()).rejects.toThrow('a');
  expect(begun).toEqual(['a', 'b']);
});
