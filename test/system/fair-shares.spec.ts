import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStack, until } from '../support/index.js';
import { PaperClient, people } from '../support/paper.js';

const MB = 1024 * 1024;
const EMAIL = { from: 'a@example.test', to: 'b@example.test', subject: 'Hi', text: 'Hello' };
const times = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n));
const statusesOf = async (answers) => new Set((await Promise.all(answers)).map((a) => a.status));

let stack, a, b;
const sockets: Socket[] = [];

beforeAll(async () => {
  const env = { NODE_OPTIONS: '--max-old-space-size=512', ALLOW_PRIVATE_URLS: 'true' };
  stack = await startStack({ workers: 0, env });
});
beforeEach(async () => ([a, b] = [await stack.account(), await stack.account()]));
afterEach(hangUp);
afterAll(() => stack?.stop());

function hangUp() {
  for (const socket of sockets.splice(0)) socket.destroy();
}

/** Sends a request, or the start of one, and reads no more than the first bytes of an answer. */
async function open(line: string, headers: string[] = [], body = '') {
  const socket = connect(Number(new URL(stack.url).port), '127.0.0.1').on('error', () => undefined);
  sockets.push(socket.on('readable', () => undefined));
  await once(socket, 'connect');
  socket.write([`${line} HTTP/1.1`, 'Host: localhost', ...headers, '', body].join('\r\n'));
  return socket;
}

const keyOf = (account) => `Authorization: Bearer ${account.apiKey}`;
const json = (bytes: number) => ['Content-Type: application/json', `Content-Length: ${bytes}`];
const answered = () => sockets.filter((socket) => socket.bytesRead > 0);
const statusOn = (socket: Socket) => until(() => socket.read(12)?.toString().slice(9));

async function othersAreServed() {
  const { status, body } = await b.post('/emails', { ...EMAIL, text: 'x'.repeat(MB) });
  expect(status).toBe(200);
  expect((await b.get(`/emails/${body.id}`)).body.text).toHaveLength(MB);
  expect((await stack.anonymous.get('/health')).status).toBe(200);
}

/** Runs `during` while a lock is held, and passes it a count of the connections that wait for one. */
async function whileLocked(lock: string, during) {
  const holder = await stack.pool.connect();
  const waiting = `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()`;
  try {
    await holder.query(`BEGIN; ${lock}`);
    return await during(async () => (await stack.sql(waiting)).length);
  } finally {
    await holder.query('ROLLBACK');
    holder.release();
  }
}

describe('a body', () => {
  test.each([
    ['/emails', 403],
    ['/%zz', 400],
  ])(
    'that %s refuses is read to its end before `Connection: close` is met',
    async (path, status) => {
      const headers = ['Authorization: Bearer so_old', 'Connection: close', ...json(12 * MB)];
      const socket = await open(`POST ${path}`, headers);
      const written = await new Promise((resolve) => socket.write(Buffer.alloc(12 * MB), resolve));
      expect(written).toBeFalsy();
      expect(await readAll(socket.removeAllListeners('readable'))).toMatch(`HTTP/1.1 ${status}`);
    },
  );

  test('of 3 million one-byte chunks is read whole, within the heap', async () => {
    const text = 'x'.repeat(3_000_000);
    const chunks = JSON.stringify({ ...EMAIL, text }).replace(/./g, '1\r\n$&\r\n');
    const headers = [keyOf(a), 'Content-Type: application/json', 'Transfer-Encoding: chunked'];
    const socket = await open('POST /emails', headers, `${chunks}0\r\n\r\n`);
    await othersAreServed();
    await until(() => socket.bytesRead > 0, { timeout: 50_000 });
    expect(await statusOn(socket)).toBe('200');
    const [{ id }] = (await a.get('/emails')).body.data;
    expect((await a.get(`/emails/${id}`)).body.text).toBe(text);
  });

  test.each(['/emails', '/emails/batch', '/api/v1/campaigns', '/api/v1/campaigns/preview'])(
    'of 1.7 million unknown fields is refused unparsed by %s',
    async (path) => {
      const body = `{${times(1_700_000, (n) => `"${n.toString(36)}":0`).join()}}`;
      const { status, text } = await a.post(path, body);
      expect([status, text]).toEqual([413, expect.stringContaining('too many values')]);
    },
  );

  test('with too many values still gets its replay', async () => {
    const first = await a.post('/emails', EMAIL, { key: 'k' });
    const again = await a.post('/emails', `[0${',0'.repeat(300_000)}]`, { key: 'k' });
    expect([again.status, again.text]).toEqual([200, first.text]);
  });

  test('of the widest scheduled batch is accepted, with a webhook that wants its events', async () => {
    const endpoint = `${stack.url}/never-called`;
    expect(
      (await a.post('/webhooks', { endpoint, events: ['email.scheduled'] })).body.id,
    ).toBeDefined();
    const addresses = (field: string) => times(50, (n) => `${field}${n}@example.test`);
    const email = {
      ...EMAIL,
      ...Object.fromEntries(['to', 'cc', 'bcc'].map((field) => [field, addresses(field)])),
      tags: times(75, (n) => ({ name: String(n).padEnd(256, 'n'), value: 'v'.repeat(256) })),
      scheduled_at: 'in 1 hour',
    };
    const { status, body } = await a.post(
      '/emails/batch',
      times(100, () => email),
    );
    expect([status, body.data?.length]).toEqual([200, 100]);
  });
});

describe('a client with no key', () => {
  test.each(['/emails', '/admin/login', '/nowhere'])(
    'holds nothing with 2,048 POSTs to %s that never finish',
    async (path) => {
      while (sockets.length < 2048) await open(`POST ${path}`, json(1000), '{');
      await othersAreServed();
      const login = await stack.anonymous.post('/admin/login', { password: stack.adminPassword });
      expect(login.status).toBe(303);
    },
  );

  test.each([
    ['/emails', 'application/json', '401'],
    ['/nowhere', 'application/json', '404'],
    ['/admin/login', 'application/json', '413'],
    ['/admin/login', 'application/x-www-form-urlencoded', '413'],
  ])('is answered by %s before it sends a body of %s', async (path, type, status) => {
    const socket = await open(`POST ${path}`, [`Content-Type: ${type}`, 'Content-Length: 100000']);
    expect(await statusOn(socket)).toBe(status);
  });

  test.each(['GET /emails', 'GET /nowhere', 'GET /health', 'GET /admin'])(
    'that repeats %s on 1,000 connections does not get an answer on each for every newcomer',
    async (line) => {
      let answers = 0;
      for (const socket of await Promise.all(times(1000, () => open(line)))) {
        socket.on('readable', () => {
          if (!socket.read()?.includes('HTTP/1.1')) return;
          answers++;
          socket.write(`${line} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
        });
      }
      await until(() => answers > 3000);

      const before = answers;
      const newcomers = await Promise.all(times(300, () => open('GET /domains', [keyOf(b)])));
      expect(new Set(await Promise.all(newcomers.map(statusOn)))).toEqual(new Set(['200']));
      // With one connection accepted in each pass of 1,000 answers, there would be 300,000.
      expect(answers - before).toBeLessThan(100_000);
    },
  );

  test('takes one connection with wrong keys', async () => {
    const { wrong } = await whileLocked('LOCK api_keys', async (waiters) => {
      const wrong = times(200, (n) => stack.client(`so_${n}`).get('/emails'));
      await until(waiters);
      expect((await stack.anonymous.get('/health')).status).toBe(200);
      expect(await waiters()).toBe(1);
      return { wrong };
    });
    expect(await statusesOf(wrong)).toEqual(new Set([403]));
  });

  test('takes half of the pool at most with QR links', async () => {
    const { scans } = await whileLocked('LOCK qr_codes', async (waiters) => {
      const scans = times(100, () => stack.anonymous.get(`/q/${'A'.repeat(32)}`));
      await until(async () => (await waiters()) >= 5);
      await othersAreServed();
      expect(await waiters()).toBe(5);
      return { scans };
    });
    expect(await statusesOf(scans)).toEqual(new Set([404]));
  });

  test('leaves the connections that it opened ready for others, however long they are idle', async () => {
    const pids = async () =>
      stack.sql(`SELECT pid FROM pg_stat_activity
        WHERE application_name = 'sendonce' AND datname = current_database()`);
    const { scans } = await whileLocked('LOCK qr_codes', async (waiters) => {
      const scans = times(5, () => stack.anonymous.get(`/q/${'A'.repeat(32)}`));
      await until(async () => (await waiters()) >= 5);
      return { scans };
    });
    await Promise.all(scans);
    const opened = await pids();
    expect(opened.length).toBeGreaterThanOrEqual(5);
    // Left to itself, pg closes a connection after 10 s.
    await sleep(11_000);
    expect(await pids()).toEqual(expect.arrayContaining(opened));
  });
});

describe('memory', () => {
  test('three copies of campaigns are in hand at most, until their work has ended', async () => {
    const { id } = await new PaperClient(a).campaign(people(1));
    const authorization = `Basic ${btoa(`admin:${stack.adminPassword}`)}`;
    const path = `/admin/campaigns/${id}/copy`;
    const copy = () => stack.anonymous.get(path, { headers: { authorization } });
    await whileLocked('LOCK qr_codes', async (waiters) => {
      while (sockets.length < 3) await open(`GET ${path}`, [`Authorization: ${authorization}`]);
      await until(async () => (await waiters()) === 3);
      hangUp();
      const refused = await copy();
      expect([refused.status, refused.text]).toEqual([503, expect.stringContaining('3 copies')]);
    });
    await until(async () => (await copy()).status === 200);
    for (let more = 0; more < 4; more++) expect((await copy()).status).toBe(200);
  });

  test("an account's stalled uploads delay no other's email, of any size", async () => {
    const start = `{"html":"${'x'.repeat(13 * MB)}`;
    while (sockets.length < 20) await open('POST /emails', [keyOf(a), ...json(14 * MB)], start);
    await until(() => sockets.some((socket) => socket.writableLength === 0));
    await othersAreServed();
    const attachments = [{ filename: 'a.bin', content: Buffer.alloc(30 * MB).toString('base64') }];
    expect((await b.post('/emails', { ...EMAIL, attachments })).status).toBe(200);
    expect(answered()).toEqual([]);
  });

  test("an upload that its account has no room for is refused at its file's first bytes", async () => {
    const start =
      '--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n%PDF-1.7';
    const form = ['Content-Type: multipart/form-data; boundary=b', `Content-Length: ${9 * MB}`];
    while (sockets.length < 50)
      await open('POST /api/v1/letters', [keyOf(a), 'Idempotency-Key: k', ...form], start);
    await until(() => answered().length >= 6);
    await othersAreServed();
    expect(await Promise.all(answered().map(statusOn))).toEqual(times(6, () => '429'));
  });

  test("a form's text fields count as its account's memory", async () => {
    const field = (n: number) =>
      `--b\r\nContent-Disposition: form-data; name="f${n}"\r\n\r\n${'x'.repeat(MB - 1)}\r\n`;
    const start = Buffer.from(times(30, field).join(''));
    const form = ['Content-Type: multipart/form-data; boundary=b', `Content-Length: ${31 * MB}`];
    while (sockets.length < 30)
      (await open('POST /api/v1/campaigns', [keyOf(a), ...form])).write(start);
    const readWhole = () => sockets.filter((socket) => socket.writableLength === 0);
    await until(() => readWhole().length > 0);
    await othersAreServed();
    await sleep(1000);
    expect(readWhole().length).toBeLessThanOrEqual(2);
  });

  test('only a few of 50 unread answers of 10 MB are made, and all once they are read', async () => {
    const { id } = (await a.post('/emails', { ...EMAIL, text: 'x'.repeat(10 * MB) })).body;
    while (sockets.length < 50) await open(`GET /emails/${id}`, [keyOf(a)]);
    await until(() => answered().length >= 5);
    await othersAreServed();
    await sleep(1000);
    expect(answered().length).toBeLessThanOrEqual(10);
    hangUp();
    const reads = times(15, async () => (await a.get(`/emails/${id}`)).body.text.length);
    expect(new Set(await Promise.all(reads))).toEqual(new Set([10 * MB]));
  });

  test("unread downloads count as their owner's, though a link needs no key", async () => {
    const linkOf = async (account, bytes: number) => {
      const attachments = [{ filename: 'a.bin', content: Buffer.alloc(bytes).toString('base64') }];
      const { id } = (await account.post('/emails', { ...EMAIL, attachments })).body;
      const [file] = (await account.get(`/emails/${id}/attachments`)).body.data;
      return file.download_url.slice(stack.url.length);
    };
    const [large, others] = [await linkOf(a, 20 * MB), await linkOf(b, MB)];
    while (sockets.length < 100) await open(`GET ${large}`);
    await until(() => answered().length >= 24);
    expect((await stack.anonymous.get(others)).bytes).toHaveLength(MB);
    expect(answered()).toHaveLength(24);
  });
});

describe('the pool', () => {
  test('40 erasures at once take one connection, and all finish', async () => {
    const { erasures } = await whileLocked('LOCK recipients', async (waiters) => {
      const erasures = times(40, (n) => a.post('/api/v1/erasures', { email: `${n}@example.test` }));
      await until(waiters);
      await othersAreServed();
      expect(await waiters()).toBe(1);
      return { erasures };
    });
    expect(await statusesOf(erasures)).toEqual(new Set([200]));
  });

  test('accounts that wait for locks get 5, 2, 1 and 1 connections, and sends keep the last', async () => {
    const { creations } = await whileLocked('LOCK lists', async (waiters) => {
      const creations = [];
      for (const total of [5, 7, 8, 9]) {
        const account = await stack.account();
        creations.push(...times(20, () => account.post('/api/v1/lists', { name: 'List' })));
        await until(async () => (await waiters()) >= total);
        expect((await b.post('/emails', EMAIL)).status).toBe(200);
        expect(await waiters()).toBe(total);
      }
      expect((await stack.anonymous.get('/health')).status).toBe(200);
      return { creations };
    });
    expect(await statusesOf(creations)).toEqual(new Set([201]));
  });

  test("an account's expired keys are freed within its share", async () => {
    const sendAll = () => times(30, (n) => a.post('/emails', EMAIL, { key: `digest-${n}` }));
    await Promise.all(sendAll());
    const owned = `account_id = '${a.id}'`;
    await stack.sql(`UPDATE idempotency_keys SET expires_at = now() WHERE ${owned}`);
    const lock = `SELECT FROM idempotency_keys WHERE ${owned} FOR UPDATE`;
    const { again } = await whileLocked(lock, async (waiters) => {
      const again = sendAll();
      await until(async () => (await waiters()) >= 5);
      await othersAreServed();
      expect(await waiters()).toBe(5);
      return { again };
    });
    expect(await statusesOf(again)).toEqual(new Set([200]));
    expect((await a.get('/emails?limit=100')).body.data).toHaveLength(60);
  });

  test('an account and its test mode get 5 connections between them', async () => {
    const tester = await stack.testKey(a);
    const { creations } = await whileLocked('LOCK lists', async (waiters) => {
      const create = (client) => times(20, () => client.post('/api/v1/lists', { name: 'List' }));
      const creations = [a, tester].flatMap(create);
      await until(async () => (await waiters()) >= 5);
      await othersAreServed();
      expect(await waiters()).toBe(5);
      return { creations };
    });
    expect(await statusesOf(creations)).toEqual(new Set([201]));
  });

  test('a statement that the API gives up on is canceled in Postgres too', async () => {
    await whileLocked('LOCK lists', async (waiters) => {
      const answer = a.get('/api/v1/lists');
      await until(waiters);
      expect((await answer).status).toBe(503);
      await until(async () => (await waiters()) === 0);
    });
  });

  test('a request keeps its place until its work ends, even if its client hangs up', async () => {
    const body = '{"name":"List"}';
    const headers = [keyOf(a), ...json(body.length)];
    const { logs } = stack.apis[0];
    const logged = () => logs.filter(({ accountId }) => accountId === a.id);
    await a.get('/api/v1/lists');
    await whileLocked('LOCK lists', async () => {
      while (sockets.length < 2049) await open('POST /api/v1/lists', headers, body);
      await until(() => logged().some(({ status }) => status === 503));
      await othersAreServed();
      hangUp();
      await until(() => logged().length === 2050);
      expect((await a.post('/emails', EMAIL)).status).toBe(503);
    });
    // The places come back.
    await until(async () => (await a.get('/api/v1/lists')).status === 200);
    await whileLocked('LOCK lists', async () => {
      while (sockets.length < 2000) await open('GET /api/v1/lists', [keyOf(a)]);
      expect((await a.post('/emails', EMAIL)).status).toBe(200);
    });
  });
});

test('of 200 webhooks that are asked for at once, 25 are made', async () => {
  const webhook = { endpoint: `${stack.url}/nowhere`, events: ['email.sent'] };
  const answers = await Promise.all(times(200, () => a.post('/webhooks', webhook)));
  expect(answers.filter(({ status }) => status === 422)).toHaveLength(175);
  expect((await a.get('/webhooks')).body.data).toHaveLength(25);
});
