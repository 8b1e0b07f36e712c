import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { joinSmallChunks } from './join-chunks.js';

const server = createServer(async (request, response) => {
  joinSmallChunks(request, () => 'lane');
  const pieces = [];
  await once(
    request.on('data', (piece) => pieces.push(piece)),
    'end',
  );
  response.end(JSON.stringify({ pieces: pieces.length, body: pieces.join('') }));
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void server.close());

async function received(chunks: string[]) {
  const socket = connect(server.address().port, '127.0.0.1');
  const head =
    'POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n';
  const framed = [...chunks, ''].map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`);
  socket.write(head + framed.join(''));
  return JSON.parse((await text(socket)).split('\r\n\r\n')[1]);
}

test('a body of 100,000 chunks comes whole, in about one piece for each read', async () => {
  const chunks = Array.from({ length: 100_000 }, (_, n) => `${n},`);
  const { pieces, body } = await received(chunks);
  expect(body).toBe(chunks.join(''));
  expect(pieces).toBeLessThan(200);
});

test('small and large chunks keep their order', async () => {
  const sizes = fc.array(fc.constantFrom(1, 7, 1024, 1025, 70_000), { maxLength: 12 });
  const property = fc.asyncProperty(sizes, async (sizes) => {
    const chunks = sizes.map((size, n) => n.toString(16).repeat(size));
    expect((await received(chunks)).body).toBe(chunks.join(''));
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});
