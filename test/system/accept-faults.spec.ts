import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStack, until } from '../support/index.js';
import {
  countRows,
  finalCopies,
  newEmail,
  reaches,
  redisSeenAs,
  send,
  times,
} from '../support/mail.js';

let stack, account, api, postgres, key, email;

beforeAll(async () => {
  stack = await startStack({
    apis: 0,
    workers: 0,
    proxy: ['postgres', 'redis'],
    ownPostgres: { fsync: 'off' },
    env: { LEASE_SECONDS: '3', PRINT_URL: undefined },
  });
  ({ postgres } = stack.proxies);
  await stack.redis.kill();
  // Only the API goes through the proxies, so that a trap cannot catch the worker instead.
  const direct = { DATABASE_URL: stack.databaseUrl, REDIS_URL: stack.redis.url };
  [api] = await Promise.all([stack.addApi(), stack.addWorker(direct)]);
});
afterAll(() => stack?.stop());
beforeEach(async () => {
  account = await stack.account();
  [key, email] = [randomUUID(), newEmail()];
});
afterEach(() => Object.values<any>(stack.proxies).forEach((proxy) => proxy.restore()));

const post = (options?) => account.post('/emails', email, { key, ...options });
const replayed = ({ headers }) => headers['idempotent-replayed'] === 'true';

describe('Redis', () => {
  const waitList = 'bull:email:wait';
  const completedJobs = () => stack.redis.command('ZCARD', 'bull:email:completed');

  /** The fault lasts until after this, so nothing here can have waited for Redis. */
  async function expectService() {
    const emails = times(5, () => newEmail());
    const postAll = () =>
      Promise.all(emails.map((one) => account.post('/emails', one, { key: one.to })));
    expect((await postAll()).map(({ status }) => status)).toEqual(times(5, () => 200));
    expect((await postAll()).map(replayed)).toEqual(times(5, () => true));
    expect(await finalCopies(stack, account, emails)).toEqual([1, 1, 1, 1, 1]);
  }

  async function expectJobsToFlowAgain() {
    await redisSeenAs(stack, 'up');
    const before = await completedJobs();
    await send(account);
    await until(async () => (await completedJobs()) > before);
  }

  test('absent at boot', async () => {
    const health = await stack.anonymous.get('/health');
    expect([health.status, health.body.redis]).toEqual([200, 'down']);
    await expectService();
    await stack.redis.start();
    await expectJobsToFlowAgain();
  });

  const limitMemory = (bytes) => stack.redis.command('CONFIG', 'SET', 'maxmemory', bytes);
  test.each([
    ['killed', () => stack.redis.kill(), () => stack.redis.start()],
    ['frozen', () => stack.redis.freeze(), () => stack.redis.thaw()],
    ['full', () => limitMemory(1), () => limitMemory(0)],
  ])('%s', async (_, harm, heal) => {
    await harm();
    await expectService().finally(heal);
    await expectJobsToFlowAgain();
  });

  test.each([
    ['flushed', ['FLUSHALL']],
    ['its wait list deleted', ['DEL', waitList]],
  ])('%s while jobs wait', async (_, command) => {
    const [worker] = stack.workers;
    worker.freeze();
    try {
      await post();
      await until(async () => (await stack.redis.command('LLEN', waitList)) > 0);
      await stack.redis.command(...command);
    } finally {
      worker.thaw();
    }
    expect(replayed(await post())).toBe(true);
    expect(await finalCopies(stack, account, [email])).toEqual([1]);
    await expectJobsToFlowAgain();
  });
});

describe('a crash while accepting', () => {
  // The key is among the values of the statement that commits, and of no earlier one.
  test.each([
    ['after taking the gate', () => stack.proxies.redis.stallAfter(key), false],
    ['as the commit is sent', () => postgres.stallBefore(key), false],
    ['just after the commit', () => postgres.stallAfter(key), true],
    ['before the job is added', () => stack.proxies.redis.stallBefore('bull:email:'), true],
  ])('the API is killed %s', async (_, trap, committed) => {
    await redisSeenAs(stack, 'up');
    const sprung = trap();
    const lost = post().catch(() => undefined);
    await sprung;
    await api.kill();
    for (const proxy of Object.values<any>(stack.proxies)) {
      proxy.drop();
      proxy.restore();
    }
    await lost;
    // What was committed goes out with no retry and no job.
    expect(await finalCopies(stack, account, [email])).toEqual([Number(committed)]);

    await api.start();
    const retry = await post();
    expect([retry.status, replayed(retry)]).toEqual([200, committed]);
    expect(await finalCopies(stack, account, [email])).toEqual([1]);
  });

  test('the response is lost', async () => {
    const front = await stack.proxy(api.url);
    const cut = front.cutAfter(email.to);
    await expect(post({ api: { url: new URL(front.url).origin } })).rejects.toThrow();
    await cut;
    const retry = await post();
    expect(replayed(retry)).toBe(true);
    await reaches(account, retry.body, 'sent');
    expect(await finalCopies(stack, account, [email])).toEqual([1]);
  });

  test.each([
    ['cutBefore', true],
    ['cutAfter', true],
    ['cutAfter', false],
  ])('the commit meets a %s (with a key: %s) and is settled in place', async (trap, keyed) => {
    account = await stack.account({ dailyQuota: 1 });
    const cut = postgres[trap](email.to);
    const answer = await post({ key: keyed ? key : undefined });
    await cut;
    expect([answer.status, replayed(answer)]).toEqual([200, false]);
    await reaches(account, answer.body, 'sent');
    expect(await finalCopies(stack, account, [email])).toEqual([1]);
  });

  test('a commit that cannot be settled is a 503, and its retry a replay', async () => {
    const cut = postgres.cutAfter(email.to).then(() => postgres.refuse());
    expect((await post()).status).toBe(503);
    await cut;
    postgres.restore();
    expect(replayed(await post())).toBe(true);
    expect(await finalCopies(stack, account, [email])).toEqual([1]);
  });
});

test('a Postgres crash gives 503s, then heals with no restart', async () => {
  const release = stack.smtp.stall('dot');
  const inFlight = await send(account);
  await until(() => stack.smtp.to(inFlight.to).length === 1);
  await stack.postgres.kill();
  try {
    release();
    for (const answer of [await post(), await account.get(`/emails/${inFlight.id}`)]) {
      expect([answer.status, answer.headers['retry-after']]).toEqual([503, '1']);
      expect(answer.body.name).toBe('application_error');
    }
    expect((await stack.anonymous.get('/health')).status).toBe(503);
  } finally {
    await until(() => stack.postgres.start());
  }
  const retry = await post();
  expect([retry.status, replayed(retry)]).toEqual([200, false]);
  // The relay's answer came during the outage, and the worker held on to it.
  await reaches(account, inFlight, 'sent');
  expect(await finalCopies(stack, account, [inFlight, email])).toEqual([1, 1]);
});

test('connections that reached a read-only server in a failover are replaced', async () => {
  // The setting binds only connections made after it, as a change of address would.
  const admin = await stack.pool.connect();
  const database = admin.escapeIdentifier(admin.database);
  try {
    await admin.query(`ALTER DATABASE ${database} SET default_transaction_read_only = on`);
    postgres.drop();
    await until(async () => (await account.get('/emails')).status === 503);
    for (let count = 0; count < 3; count++) expect((await post()).status).toBe(503);
  } finally {
    await admin.query(`ALTER DATABASE ${database} RESET default_transaction_read_only`);
    admin.release();
  }
  await until(async () => (await post()).status === 200, { timeout: 5000 });
  expect(await finalCopies(stack, account, [email])).toEqual([1]);
});

test('a canceled statement is an outage, so an answer in hand is not dropped', async () => {
  const release = stack.smtp.stall('dot');
  const inFlight = await send(account);
  await until(() => stack.smtp.to(inFlight.to).length === 1);
  // The first statement to record the answer cancels itself. A sequence counts even what is rolled back.
  await stack.sql(`
    CREATE SEQUENCE recordings;
    CREATE FUNCTION cancel_first() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF nextval('recordings') = 1 THEN PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(5); END IF;
      RETURN NEW;
    END $$;
    CREATE TRIGGER cancel_first BEFORE UPDATE ON handovers FOR EACH ROW
      WHEN (NEW.id = '${inFlight.id}' AND NEW.state = 'sent') EXECUTE FUNCTION cancel_first()`);
  release();
  await reaches(account, inFlight, 'sent');
  expect(await stack.sql('SELECT last_value::integer AS count FROM recordings')).toEqual([
    { count: 2 },
  ]);
});

test('a read that Postgres never answers is a 503, not a hang', async () => {
  const stalled = postgres.stallBefore(/FROM "emails"/);
  const answer = account.get(`/emails/${randomUUID()}`);
  await stalled;
  expect((await answer).status).toBe(503);
});

describe('overload', () => {
  const head = (method, path, more = '') =>
    `${method} ${path} HTTP/1.1\r\nHost: localhost\r\nx-api-key: ${account.apiKey}\r\n${more}\r\n`;

  async function write(text) {
    const socket = connect(Number(new URL(api.url).port), '127.0.0.1').on('error', () => undefined);
    await once(socket, 'connect');
    socket.write(text);
    return socket;
  }

  test('too many requests at once get 503, until their clients hang up', async () => {
    postgres.stall();
    const sockets = [];
    while (sockets.length < 21) sockets.push(await write(head('GET', '/emails').repeat(100)));
    await until(() => api.logs.some(({ route, status }) => route === '/emails' && status === 503));
    for (const socket of sockets) socket.destroy();
    postgres.restore();
    await until(async () => (await post()).status === 200);
    expect(await countRows(stack, 'emails', account)).toBe(1);
  });

  test('large bodies wait past a memory budget, and small ones still get in', async () => {
    const MB = 1024 * 1024;
    const fields = `Content-Type: application/json\r\nContent-Length: ${40 * MB}\r\n`;
    const unfinished = head('POST', '/emails', fields) + ' '.repeat(11.5 * MB);
    const sockets = [await write(unfinished), await write(unfinished)];
    const postLarge = () => account.post('/emails', `${' '.repeat(3 * MB)}{}`);
    await Promise.all(sockets.map((socket) => new Promise((sent) => socket.write('', sent))));
    const { waiting } = await until(() => {
      const waiting = postLarge();
      return Promise.race([waiting.then(() => false), sleep(300, { waiting })]);
    });
    expect((await post()).status).toBe(200);
    for (const socket of sockets) socket.destroy();
    expect((await waiting).status).toBe(422);
  });
});
