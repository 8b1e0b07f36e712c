import { GatheredBytes } from './gathered-bytes.js';

test('many small pieces come back whole and in order, and few of them are held on to', () => {
  const gathered = new GatheredBytes();
  const texts = Array.from({ length: 10_000 }, (_, n) => `${n},`);
  const pieces = texts.map((text) => Buffer.from(text));
  for (const piece of pieces) gathered.push(piece);
  // A piece that is still held would show this change.
  for (const piece of pieces.slice(0, -1024)) piece.fill('x');
  expect(gathered.take().toString()).toBe(texts.join(''));
  expect(gathered.take()).toHaveLength(0);
});
