import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fastify } from 'fastify';
import { ConnectionLimit } from './connection-limit.js';
import { HttpConnections } from './connections.js';
import { LeastRate } from './least-rate.js';

const WINDOW_MS = 30;
let server;
afterEach(() => server?.close().closeAllConnections());

/** Sends `text`, and gives the server's side of the connection. */
async function serve(text: string, handle) {
  server = createServer((request, response) => {
    if (!connections.begin(request)) return;
    response.once('close', () => connections.end(request));
    handle(request, response);
  });
  const connections = new HttpConnections(server, WINDOW_MS);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = connect(server.address().port, '127.0.0.1').on('error', () => undefined);
  client.unref().write(text);
  const [socket] = await once(server, 'connection');
  return { socket, closed: new Promise((resolve) => socket.once('close', resolve)) };
}

const GET = 'GET / HTTP/1.1\r\nHost: localhost\r\n\r\n';
const post = (sent: number) =>
  `POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n${'x'.repeat(sent)}`;
function* endless() {
  for (const piece = Buffer.alloc(65_536); ;) yield piece;
}

test.each([
  ['a body that stalls', post(1), (request) => request.resume()],
  ['a refused body that stalls', post(1), (_, response) => response.end()],
  ['an answer that is not read', GET, (_, response) => Readable.from(endless()).pipe(response)],
])('%s loses its connection', async (_, text, handle) => {
  const { socket, closed } = await serve(text, handle);
  await closed;
  expect(socket.bytesRead).toBe(text.length);
});

test.each([
  ['a slow handler', GET],
  ['a body that the server is not ready for', post(1_000_000)],
])('%s is not held against the client', async (_, text) => {
  const { socket } = await serve(text, () => undefined);
  await sleep(5 * WINDOW_MS);
  expect(socket.destroyed).toBe(false);
});

test.each([
  ['was never used is closed without a word', '', /^$/],
  ['stalls in its headers gets a 408', 'GET / HTTP/1.1\r\n', /^HTTP\/1.1 408/],
])('a connection that %s', async (_, sent, answer) => {
  const app = fastify({ http: { headersTimeout: 200, connectionsCheckingInterval: WINDOW_MS } });
  new HttpConnections((server = app.server));
  await app.listen({ host: '127.0.0.1', port: 0 });
  const client = connect(server.address().port, '127.0.0.1');
  client.write(sent);
  expect(await textOf(client)).toMatch(answer);
});

test('a reader has ten windows, as the send buffer hides its progress', async () => {
  const startedAt = performance.now();
  const { closed } = await serve(GET, (_, response) => Readable.from(endless()).pipe(response));
  await closed;
  expect(performance.now() - startedAt).toBeGreaterThanOrEqual(10 * WINDOW_MS);
});

test('only 100 pipelined requests are started', async () => {
  const handle = jest.fn();
  await (
    await serve(GET.repeat(500), handle)
  ).closed;
  expect(handle).toHaveBeenCalledTimes(100);
});

test('a trickle is too slow, and 64 kB in each window is not', () => {
  const now = jest.spyOn(performance, 'now');
  const verdicts = (bytesPerWindow: number) => {
    const rate = new LeastRate(1000);
    return [0, 1, 2].map(
      (n) => (now.mockReturnValue(n * 1000), rate.isTooSlow(n * bytesPerWindow)),
    );
  };
  expect(verdicts(100)).toEqual([false, true, true]);
  expect(verdicts(65_536)).toEqual([false, false, false]);
  now.mockRestore();
});

test("a lane past its limit loses its own oldest connection, and no other lane's", () => {
  const closed: string[] = [];
  const limit = new ConnectionLimit<string>(
    () => 2,
    (name) => closed.push(name),
  );
  for (const name of ['known', 'first']) limit.assign(name, 'keyless');
  limit.assign('known', 'account');
  for (const name of ['second', 'third']) limit.assign(name, 'keyless');
  expect(closed).toEqual(['first']);
});
