import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { paceReading } from '#platform/concurrency';
import { KB, MB } from '#platform/units';
import { PacedRequest } from './paced-request.js';

const requests = [];
const server = createServer({ IncomingMessage: PacedRequest }, async (request, response) => {
  requests.push(request);
  if (request.url === '/unwanted') request.discardBody();
  const pieces = [];
  await once(
    request.on('data', (piece) => pieces.push(piece)),
    'end',
  );
  response.end(JSON.stringify({ pieces: pieces.length, body: pieces.join('') }));
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
beforeEach(() => void (requests.length = 0));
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

describe('while the process has read its fill', () => {
  const start = (path, header) => `POST ${path} HTTP/1.1\r\nHost: a\r\n${header}\r\n\r\n`;
  let socket, isFull;
  beforeEach(() => {
    socket = connect(server.address().port, '127.0.0.1');
    void paceReading('other', 100 * MB);
    isFull = true;
    void paceReading('other', 1).then(() => (isFull = false));
  });
  afterEach(() => void socket.destroy());

  test('an unwanted body waits with none of it in memory, and is then read to its end', async () => {
    socket.write(start('/unwanted', `Content-Length: ${5 * MB}`));
    socket.write(Buffer.alloc(5 * MB));
    await once(server, 'request');
    await sleep(50);
    const [request] = requests;
    expect(request.readableLength).toBe(0);
    expect(isFull && request.socket.bytesRead > 200 * KB).toBe(false);
    expect(String(await once(socket, 'data'))).toContain('{"pieces":0,"body":""}');
    expect(request.socket.bytesRead).toBeGreaterThan(5 * MB);
  });

  test('a short body of small chunks is paid for by the next request on its connection', async () => {
    const request = `${start('/', 'Transfer-Encoding: chunked')}1\r\na\r\n0\r\n\r\n`;
    socket.write(request);
    await once(socket, 'data');
    await sleep(10);
    socket.write(request);
    await once(socket, 'data');
    expect([requests.length, isFull]).toEqual([2, false]);
  });
});
