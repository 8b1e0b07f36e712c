import dns from 'node:dns';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import {
  getDefaultAutoSelectFamily,
  isIP,
  setDefaultAutoSelectFamily,
  type AddressInfo,
} from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { isHostAddress, isPrivateHost } from './address-guard.js';
import { GuardedClient } from './guarded-client.js';

const limits = { maxBytes: 1000, timeoutMs: 5000 };
const open = new GuardedClient({ allowPrivate: true });
const guarded = new GuardedClient({ allowPrivate: false });
let server: Server;
let port: number;
let paths: string[];
let credentials: (string | undefined)[];
const at = (path: string, host = '127.0.0.1') => `http://${host}:${port}${path}`;
const ENCODERS = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };

// Every address that a request here could reach is this file's server, even with the guard broken.
const [PLAIN, MAPPED] = ['127.0.0.1', '::ffff:127.0.0.1'];
const onlyPlain = () => new GuardedClient({ allowPrivate: true }, (address) => address === PLAIN);

/** Makes every name resolve to these addresses, for clients that are made afterwards. */
function resolveTo(...addresses: string[]) {
  const ofFamily = (family: number) => addresses.filter((address) => isIP(address) === family);
  jest.spyOn(dns.promises, 'resolve4').mockResolvedValue(ofFamily(4));
  jest.spyOn(dns.promises, 'resolve6').mockResolvedValue(ofFamily(6));
  return jest.spyOn(dns, 'lookup').mockImplementation((_name, { all }, callback) => {
    const answers = addresses.map((address) => ({ address, family: isIP(address) }));
    process.nextTick(callback, null, all ? answers : answers[0].address, answers[0].family);
  });
}

beforeAll(async () => {
  server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(at(request.url!));
    paths.push(pathname);
    credentials.push(
      request.headers.authorization?.replace(/^Basic (.*)/, (_, text) => atob(text)),
    );
    if (pathname === '/nonsense') request.socket.end('nonsense\r\n\r\n');
    if (pathname === '/continues') {
      response.writeContinue();
      // The body looks like an interim answer too, and must arrive as it is.
      response.setHeader('content-length', 21).flushHeaders();
      setTimeout(() => response.end('HTTP/1.1 100 Continue'), 10);
    }
    if (pathname === '/drops') response.destroy();
    if (pathname === '/endless-redirect') response.writeHead(302, { location: '/file' }).write('x');
    if (pathname === '/two-types') response.setHeader('content-type', ['text/csv', 'a/b']).end();
    if (pathname === '/empty')
      response.setHeader('content-encoding', searchParams.get('as')!).end();
    if (pathname === '/corrupt') response.setHeader('content-encoding', 'gzip').end('not gzip');
    if (pathname === '/cut') {
      const encoding = searchParams.get('as')!;
      const whole = ENCODERS[encoding]('name,street,town,postcode');
      response.setHeader('content-encoding', encoding).end(whole.subarray(0, 15));
    }
    if (pathname === '/no-content') {
      request.socket.end('HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n');
    }
    if (pathname === '/encoded') {
      const encoding = searchParams.get('as')!;
      response.setHeader('content-encoding', encoding.toUpperCase()).end(ENCODERS[encoding]('a,b'));
    }
    if (pathname === '/closes') {
      request.socket.end(`HTTP/1.0 200 OK\r\n\r\n${'x'.repeat(Number(searchParams.get('after')))}`);
    }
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
  credentials = [];
});
afterEach(() => jest.restoreAllMocks());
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

  it.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]'])(
    'refuses %s at connect time as well',
    async (host) => {
      resolveTo(PLAIN);
      const client = new GuardedClient({ allowPrivate: false });
      jest.spyOn(client, 'faultOf').mockReturnValue(undefined);
      await expect(client.download(at('/file', host), limits)).rejects.toMatchObject({
        reason: 'refused',
      });
      expect(paths).toEqual([]);
    },
  );

  it('judges the connection that a redirect makes, by what its name resolves to', async () => {
    resolveTo(MAPPED);
    const client = onlyPlain();
    const download = client.download(at(`/go?to=${at('/file', 'files.test')}`), limits);
    await expect(download).rejects.toMatchObject({ reason: 'refused' });
    expect(paths).toEqual(['/go']);
    client.close();
  });

  it('judges a redirect to an IP address', async () => {
    const download = onlyPlain().download(at(`/go?to=${at('/file', `[${MAPPED}]`)}`), limits);
    await expect(download).rejects.toMatchObject({ reason: 'refused' });
    expect(paths).toEqual(['/go']);
  });

  it.each([
    ['http', PLAIN, true],
    ['http', MAPPED, true],
    ['https', PLAIN, true],
    ['http', PLAIN, false],
  ])('refuses %s to a name for %s (all addresses asked for: %s)', async (scheme, address, all) => {
    resolveTo(address);
    const usual = getDefaultAutoSelectFamily();
    setDefaultAutoSelectFamily(all);
    const download = new GuardedClient({ allowPrivate: false })
      .download(`${scheme}://files.test:${port}/file`, limits)
      .finally(() => setDefaultAutoSelectFamily(usual));
    await expect(download).rejects.toMatchObject({ reason: 'refused' });
    expect(paths).toEqual([]);
  });

  it.each([
    [PLAIN, MAPPED],
    [MAPPED, PLAIN],
  ])('refuses a name for both %s and %s when one is allowed', async (first, second) => {
    resolveTo(first, second);
    const download = onlyPlain().download(at('/file', 'files.test'), limits);
    await expect(download).rejects.toMatchObject({ reason: 'refused' });
    expect(paths).toEqual([]);
  });

  it('connects to the answer that it checked, with no second look-up', async () => {
    const lookup = resolveTo(PLAIN);
    await onlyPlain().download(at('/file', 'files.test'), limits);
    expect([lookup.mock.calls.length, paths]).toEqual([1, ['/file']]);
  });

  it('takes neither 0.0.0.0 nor :: for a host, even when private ones are allowed', () => {
    expect(['0.0.0.0', '::', '127.0.0.1'].map(isHostAddress)).toEqual([false, false, true]);
  });

  it.each([
    '[::ffff:a00:1]',
    '[::a00:1]',
    '[64:ff9b::a00:1]',
    '[2002:a00:1::]',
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

  it('follows five redirects and no more', async () => {
    await expect(open.download(at('/loop'), limits)).rejects.toThrow('redirects more than 5 times');
    expect(paths).toHaveLength(6);
  });

  it('does not wait for the body of a redirect', async () => {
    expect((await open.download(at('/endless-redirect'), limits)).content.toString()).toBe('a,b');
  });

  it('takes the first of two types', async () => {
    expect((await open.download(at('/two-types'), limits)).contentType).toBe('text/csv');
  });

  it.each(Object.keys(ENCODERS))('is decompressed from %s, even when empty', async (encoding) => {
    const text = async (path) => (await open.download(at(path), limits)).content.toString();
    expect(await text(`/encoded?as=${encoding}`)).toBe('a,b');
    expect(await text(`/empty?as=${encoding}`)).toBe('');
  });

  it.each([
    ['/drops', 'ECONNRESET'],
    ['/short', 'ECONNRESET'],
    ['/corrupt', 'Z_DATA_ERROR'],
    ['/cut?as=gzip', 'Z_BUF_ERROR'],
    ['/cut?as=br', 'Z_BUF_ERROR'],
    ['/nonsense', 'invalid HTTP'],
  ])('of %s names the cause, %s', async (path, code) => {
    await expect(open.download(at(path), limits)).rejects.toThrow(`could not be reached (${code})`);
  });

  it.each([65_536, 100_000, 1_000_000])(
    'of %i bytes is whole when the server closes while the reader waits for memory',
    async (size) => {
      const grow = async () => {
        for (let turn = 0; turn < 20; turn++) await setImmediate();
      };
      const slowly = { ...limits, maxBytes: size, hold: { grow } };
      expect((await open.download(at(`/closes?after=${size}`), slowly)).content.length).toBe(size);
    },
  );

  it('sends credentials as Basic auth, and only to their origin', async () => {
    resolveTo(PLAIN);
    const elsewhere = encodeURIComponent(at('/file', 'files.test'));
    const url = at(`/go?to=${at(`/go?to=${elsewhere}`)}`, 'me%40home:100%@127.0.0.1');
    await onlyPlain().download(url, limits);
    expect(credentials).toEqual(['me@home:100%', 'me@home:100%', undefined]);
  });

  it('ends at the time limit while the look-up hangs', async () => {
    const lookup = jest.spyOn(dns, 'lookup').mockImplementation(() => undefined);
    const download = onlyPlain().download(at('/file', 'files.test'), { ...limits, timeoutMs: 50 });
    await expect(download).rejects.toMatchObject({ reason: 'timeout' });
    lookup.mock.calls[0][2](new Error('No answer'));
  });

  it.each(['/silent', '/stalls'])('of %s ends at the time limit', async (path) => {
    const download = open.download(at(path), { ...limits, timeoutMs: 100 });
    await expect(download).rejects.toMatchObject({ reason: 'timeout' });
  });
});

it('looks a host up once for all the requests that wait on it', async () => {
  const lookup = jest.spyOn(dns, 'lookup');
  const client = new GuardedClient({ allowPrivate: true });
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

  it('sends credentials as Basic auth', async () => {
    await open.post(at('/file', 'me:secret@127.0.0.1'), Buffer.from('{}'), {}, limits);
    expect(credentials).toEqual(['me:secret']);
  });

  it('skips a 100 Continue that it did not ask for, on a reused connection too', async () => {
    for (let count = 0; count < 3; count++) {
      const reply = await open.post(at('/continues'), Buffer.from('{}'), {}, limits);
      expect([reply.status, reply.body.toString()]).toEqual([200, 'HTTP/1.1 100 Continue']);
      await setImmediate();
    }
    expect(paths).toHaveLength(3);
  });

  it.each([
    ['/no-content', 204],
    ['/corrupt', 200],
    ['/stalls', 200],
  ])('to %s gives its status, whatever is wrong with the body', async (path, status) => {
    const reply = await open.post(at(path), Buffer.from('{}'), {}, { ...limits, timeoutMs: 500 });
    expect(reply).toEqual({ status, body: Buffer.alloc(0) });
  });

  it('keeps the start of a long reply', async () => {
    const reply = await open.post(at('/endless'), Buffer.from('{}'), {}, limits);
    expect([reply.status, reply.body.length]).toEqual([200, 1000]);
  });
});
