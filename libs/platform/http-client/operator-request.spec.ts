import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { requestOperatorUrl } from './operator-request.js';

let seen;
const server = createServer(async (request, response) => {
  const { url: path, headers, socket } = request;
  seen.push({ path, headers, isReused: socket.bytesWritten > 0, body: await buffer(request) });
  if (path === '/ok') response.end('fine');
  else if (path === '/closes') socket.end();
  else if (path === '/resets') socket.resetAndDestroy();
  else if (path === '/short') response.writeHead(200).write('x', () => socket.end());
  else if (path !== '/silent') {
    response.writeHead(Number(path.slice(1)), { location: '/ok', 'retry-after': 0 }).end();
  }
});

async function listen(on) {
  await once(on.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(on.address() as AddressInfo).port}`;
}

let origin: string;
const call = (path: string, request = {}) =>
  requestOperatorUrl(new URL(path, origin), { method: 'POST', timeoutMs: 5000, ...request });
const paths = () => seen.map(({ path }) => path);

beforeAll(async () => (origin = await listen(server)));
beforeEach(() => (seen = []));
afterAll(() => {
  server.closeAllConnections();
  server.close();
});

it('reaches a private address', async () => {
  expect(await call('/ok')).toMatchObject({ status: 200, body: Buffer.from('fine') });
});

it('sends both kinds of form with their type and length', async () => {
  const multipart = new FormData();
  multipart.set('name', 'Zoë');
  for (const body of [multipart, new URLSearchParams({ name: 'Zoë' })]) await call('/ok', { body });
  expect(seen).toHaveLength(2);
  for (const { headers, body } of seen) {
    expect((await new Response(body, { headers }).formData()).get('name')).toBe('Zoë');
    expect(headers['content-length']).toBe(String(body.length));
  }
});

describe.each(['GET', 'POST'])('a %s is sent once', (method) => {
  it.each(['/closes', '/resets', '/short'])('when a reused connection %s', async (path) => {
    await new Promise(setImmediate);
    await call('/ok');
    await new Promise(setImmediate);
    await expect(call(path, { method })).rejects.toMatchObject({ mayHaveArrived: true });
    await call('/ok');
    expect(paths()).toEqual(['/ok', path, '/ok']);
    expect(seen[1].isReused).toBe(true);
  });

  it.each([408, 421, 429, 503])('when the answer is %i', async (status) => {
    expect((await call(`/${status}`, { method })).status).toBe(status);
    expect(paths()).toEqual([`/${status}`]);
  });

  it('when the answer is a redirect', async () => {
    await expect(call('/307', { method })).rejects.toMatchObject({ mayHaveArrived: true });
    expect(paths()).toEqual(['/307']);
  });
});

it('sends each of many requests once when all their connections break', async () => {
  await Promise.allSettled([1, 2, 3, 4, 5].map(() => call('/closes', { method: 'GET' })));
  expect(seen).toHaveLength(5);
});

it('may have arrived when the time runs out', async () => {
  await expect(call('/silent', { timeoutMs: 50 })).rejects.toMatchObject({ mayHaveArrived: true });
});

it('has not arrived when the connection is refused, and the error shows no password', async () => {
  const stopped = createServer();
  const { host } = new URL(await listen(stopped));
  await once(stopped.close(), 'close');
  await expect(call(`http://me:secret@${host}`)).rejects.toMatchObject({
    mayHaveArrived: false,
    message: expect.stringMatching(`^No reply from ${host}: [^@]*ECONNREFUSED ${host}$`),
  });
});
