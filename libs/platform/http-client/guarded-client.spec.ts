import dns from 'node:dns';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { GuardedClient } from './guarded-client.js';
import { isPrivateHost } from './private-host.js';

const limits = { maxBytes: 1000, timeoutMs: 5000 };
const open = new GuardedClient({ allowPrivateIPAddress: true });
const guarded = new GuardedClient({});
let server: Server;
let port: number;
let paths: string[];
const at = (path: string, host = '127.0.0.1') => `http://${host}:${port}${path}`;

beforeAll(async () => {
  server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(at(request.url!));
    paths.push(pathname);
    if (pathname === '/file') response.setHeader('content-type', 'text/csv').end('a,b');
    if (pathname === '/missing') response.writeHead(404).end();
    if (pathname === '/go') response.writeHead(302, { location: searchParams.get('to')! }).end();
    if (pathname === '/loop') response.writeHead(302, { location: '/loop' }).end();
    if (pathname === '/endless') response.write('x'.repeat(2000));
    if (pathname === '/stalls') response.write('x');
    if (pathname === '/short') {
      response.setHeader('content-length', 10).write('x', () => response.destroy());
    }
    if (pathname === '/zipped') {
      response.setHeader('content-encoding', 'gzip').end(gzipSync(Buffer.alloc(100_000)));
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  port = (server.address() as AddressInfo).port;
});
beforeEach(() => {
  paths = [];
});
afterAll(() => {
  open.close();
  server.closeAllConnections();
  server.close();
});

describe('the guard', () => {
  it.each(['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])(
    'keeps a request to %s from arriving',
    async (host) => {
      const refusal = { reason: 'refused', message: expect.stringContaining('ALLOW_PRIVATE_URLS') };
      await expect(guarded.download(at('/file', host), limits)).rejects.toMatchObject(refusal);
      await expect(
        guarded.post(at('/file', host), Buffer.from('{}'), {}, limits),
      ).rejects.toMatchObject(refusal);
      expect(paths).toEqual([]);
    },
  );

  it.each(['127.0.0.1', 'localhost'])('refuses %s at connect time as well', async (host) => {
    const client = new GuardedClient({});
    jest.spyOn(client, 'faultOf').mockReturnValue(undefined);
    await expect(client.download(at('/file', host), limits)).rejects.toMatchObject({
      reason: 'refused',
    });
    expect(paths).toEqual([]);
  });

  it('judges the connection that a redirect makes, by what its name resolves to', async () => {
    const client = new GuardedClient({
      allowPrivateIPAddress: true,
      filter: (_address, { host }) => host !== 'localhost',
    });
    const download = client.download(at(`/go?to=${at('/file', 'localhost')}`), limits);
    await expect(download).rejects.toMatchObject({ reason: 'refused' });
    expect(paths).toEqual(['/go']);
    client.close();
  });

  it.each([
    '10.0.0.1',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.0.1',
    '100.64.0.1',
    '0.0.0.0',
    '[::1]',
    '[fe80::1]',
    '[fd00::1]',
    'app.localhost.',
  ])('knows %s as private', (host) => expect(isPrivateHost(host)).toBe(true));

  it.each(['example.com', 'localhost.example.com', '172.32.0.1', '[2600::1]'])(
    'knows %s as public',
    (host) => expect(isPrivateHost(host)).toBe(false),
  );

  it.each(['data:text/plain,x', 'file:///notes.txt', '/relative', 'http://'])(
    'finds fault with %s',
    (url) => expect(open.faultOf(url)).toBe('must be an http or https URL'),
  );
});

describe('a download', () => {
  it('follows redirects and gives the type', async () => {
    expect(await open.download(at('/go?to=/file'), limits)).toEqual({
      content: Buffer.from('a,b'),
      contentType: 'text/csv',
    });
  });

  it.each([
    ['/missing', 'status'],
    ['/loop', 'refused'],
    ['/go?to=data:text/plain,x', 'refused'],
    ['/endless', 'too_large'],
    ['/zipped', 'too_large'],
    ['/short', 'unreachable'],
  ])('of %s fails as %s', async (path, reason) => {
    await expect(open.download(at(path), limits)).rejects.toMatchObject({ reason });
  });

  it.each(['/silent', '/stalls'])('of %s ends at the time limit', async (path) => {
    const download = open.download(at(path), { ...limits, timeoutMs: 100 });
    await expect(download).rejects.toMatchObject({ reason: 'timeout' });
  });
});

it('looks a host up once for all the requests that wait on it', async () => {
  const lookup = jest.spyOn(dns, 'lookup');
  const client = new GuardedClient({ allowPrivateIPAddress: true });
  await Promise.all([1, 2, 3].map(() => client.download(at('/file', 'localhost'), limits)));
  expect([lookup.mock.calls.length, paths.length]).toEqual([1, 3]);
  lookup.mockRestore();
  client.close();
});

describe('a post', () => {
  it('follows no redirect', async () => {
    const reply = await open.post(at('/go?to=/file'), Buffer.from('{}'), {}, limits);
    expect([reply.status, paths]).toEqual([302, ['/go']]);
  });

  it('keeps the start of a long reply', async () => {
    const reply = await open.post(at('/endless'), Buffer.from('{}'), {}, limits);
    expect([reply.status, reply.body.length]).toEqual([200, 1000]);
  });
});
