import { setImmediate as nextPass } from 'node:timers/promises';
import { MB } from '#platform/units';
import { TestOutlet } from './test-outlet.js';

test('one large test email is in memory at a time, and smaller ones go past those that wait', async () => {
  const loading = [];
  const db = { query: (_, [id]) => new Promise(() => loading.push(id)) };
  const outlet = new TestOutlet(db, undefined);
  for (const [id, accountId, bytes] of [
    ['large 1', 'a', 39 * MB],
    ['large 2', 'a', 39 * MB],
    ['large 3', 'b', 39 * MB],
    ['small', 'a', MB],
  ]) {
    const email = { id, bytes, content: null, envelopeTo: ['ann@example.test'] };
    void outlet.send({ lease: { accountId }, email, progress: { results: {} } });
  }
  await nextPass();
  expect(loading.sort()).toEqual(['large 1', 'small']);
});
