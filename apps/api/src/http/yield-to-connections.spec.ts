import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterNewConnections, noteNewConnection } from '#platform/concurrency';
import { yieldingToConnections } from './yield-to-connections.js';

const endless = () => new Readable({ read: () => undefined });

test('no piece goes out while connections are being accepted, and then all do', async () => {
  noteNewConnection();
  const answer = yieldingToConnections(Readable.from(['one ', 'two'], { objectMode: false }));
  await once(answer, 'readable');
  expect(afterNewConnections()).toBeUndefined();
  expect(await text(answer)).toBe('one two');
});

test('an answer that is dropped closes its source', async () => {
  const source = endless();
  const closed = new Promise((resolve) => source.on('close', resolve));
  yieldingToConnections(source).destroy();
  await closed;
  expect(source.destroyed).toBe(true);
});

test("a source's failure is the answer's", async () => {
  const source = endless();
  const answer = text(yieldingToConnections(source));
  source.destroy(new Error('The disk failed'));
  await expect(answer).rejects.toThrow('The disk failed');
});
