import fc from 'fast-check';
import { startStack, until } from '../support/index.js';
import { countRows, finalCopies, holdKey, newEmail, times } from '../support/mail.js';
import { describeKeyRaces } from './key-races.js';

let stack, account;
beforeAll(async () => {
  stack = await startStack({ apis: 2, env: { DATABASE_POOL_SIZE: '4', LOG_LEVEL: 'debug' } });
});
afterAll(() => stack?.stop());
beforeEach(async () => (account = await stack.account()));

const flagsOf = ({ headers }) => [headers['idempotent-replayed'], headers['idempotency-mismatch']];
const FIRST = [undefined, undefined];
const REPLAY = ['true', undefined];
const MISMATCH = ['true', 'true'];

const usesOf = async (key) =>
  (await account.get(`/api/v1/idempotency-keys?key=${encodeURIComponent(key)}`)).body.data;

const ageKeys = (client, interval) =>
  stack.sql(
    `UPDATE idempotency_keys SET created_at = created_at - $2::interval,
       expires_at = expires_at - $2::interval WHERE account_id = $1`,
    [client.id, interval],
  );

describe.each([
  ['/emails', (email) => email],
  ['/emails/batch', (email) => [email]],
])('Idempotency-Key on POST %s', (path, wrap) => {
  let turn = 0;
  const post = (email, key, client = account) =>
    client.post(path, wrap(email), { key, api: stack.apis[turn++ % 2] });

  test('a retry gets the first body byte for byte, whatever the order of its fields', async () => {
    const email = newEmail();
    const first = await post(email, 'k');
    const again = await post(Object.fromEntries(Object.entries(email).reverse()), 'k');
    expect([first.status, flagsOf(first)]).toEqual([200, FIRST]);
    expect([again.status, flagsOf(again), again.text]).toEqual([200, REPLAY, first.text]);
    expect(await finalCopies(stack, account, [email])).toEqual([1]);
  });

  test('with no key, or a blank one, each request sends', async () => {
    const email = newEmail();
    for (const key of [undefined, undefined, '', '', '  ']) {
      expect(flagsOf(await post(email, key))).toEqual(FIRST);
    }
    expect(await finalCopies(stack, account, [email])).toEqual([5]);
  });

  test('a key is trimmed, keeps its case, and has at most 256 characters', async () => {
    const email = newEmail();
    const key = 'k'.repeat(256);
    expect((await post(email, key)).status).toBe(200);
    expect(flagsOf(await post(email, ` ${key}\t`))).toEqual(REPLAY);
    expect(flagsOf(await post(email, key.toUpperCase()))).toEqual(FIRST);
    const { status, body } = await post(email, `${key}k`);
    expect([status, body.name]).toEqual([400, 'invalid_idempotency_key']);
    expect(await countRows(stack, 'emails', account)).toBe(2);
  });

  test('a key belongs to the account, and outlives the API key that used it', async () => {
    const email = newEmail();
    const first = await post(email, 'k');
    expect(flagsOf(await post(email, 'k', await stack.account()))).toEqual(FIRST);

    const { body } = await account.post('/api-keys', { name: 'next' });
    await stack.sql('UPDATE api_keys SET revoked_at = now() WHERE account_id = $1 AND id <> $2', [
      account.id,
      body.id,
    ]);
    const again = await post(email, 'k', stack.client(body.token));
    expect([flagsOf(again), again.text]).toEqual([REPLAY, first.text]);
  });

  test('a key lives 24 hours, which a replay does not extend, and is then new', async () => {
    const email = newEmail();
    const first = await post(email, 'k');
    await ageKeys(account, '23 hours 55 minutes');
    expect((await post(email, 'k')).text).toBe(first.text);
    const [{ createdAt, expiresAt }] = await usesOf('k');
    expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(24 * 3600_000);

    await ageKeys(account, '5 minutes');
    expect(await usesOf('k')).toEqual([]);
    const renewed = await Promise.all(times(20, () => post(email, 'k')));
    expect(new Set([first, ...renewed].map(({ text }) => text)).size).toBe(2);
    expect(await finalCopies(stack, account, [email])).toEqual([2]);
  });

  test('another body replays the first result, even an invalid one, and is flagged', async () => {
    const first = await post(newEmail(), 'k');
    const answers = [
      await post(newEmail(), 'k'),
      await post({ subject: 7 }, 'k'),
      await post(newEmail({ text: '\0' }), 'k'),
      await account.post(path, '{"cut', { key: 'k' }),
    ];
    for (const answer of answers) {
      expect([answer.status, flagsOf(answer), answer.text]).toEqual([200, MISMATCH, first.text]);
    }
    expect(await countRows(stack, 'emails', account)).toBe(1);

    const logged = () =>
      stack.apis
        .flatMap(({ logs }) => logs)
        .filter(({ accountId, msg }) => accountId === account.id && /different body/.test(msg));
    const counted = () =>
      stack.sql(
        `SELECT count FROM replays JOIN idempotency_keys USING (request_id)
         WHERE account_id = $1 AND mismatch`,
        [account.id],
      );
    await until(async () => logged().length === 4 && (await counted())[0].count === 4);
  });

  test('an account that rejects mismatches gets 409 for those alone', async () => {
    const strict = await stack.account({ onMismatch: 'reject' });
    const email = newEmail();
    await post(email, 'k', strict);
    const { status, body } = await post(newEmail(), 'k', strict);
    expect([status, body.name]).toEqual([409, 'invalid_idempotent_request']);
    expect(flagsOf(await post(email, 'k', strict))).toEqual(REPLAY);
  });

  test('a replay costs no quota, and a quota refusal leaves the key unused', async () => {
    const limited = await stack.account({ dailyQuota: 2 });
    const email = newEmail();
    for (const key of ['a', 'a', 'a', 'b', 'a']) {
      expect((await post(email, key, limited)).status).toBe(200);
    }
    const { status, body, headers } = await post(email, 'c', limited);
    expect([status, body.name]).toEqual([429, 'daily_quota_exceeded']);
    expect(Number(headers['retry-after'])).toBeGreaterThan(0);
    for (const api of stack.apis) {
      expect(flagsOf(await limited.post(path, wrap(email), { key: 'b', api }))).toEqual(REPLAY);
    }

    await stack.sql('UPDATE quota_usage SET day = day - 1 WHERE account_id = $1', [limited.id]);
    const nextDay = await post(email, 'c', limited);
    expect([nextDay.status, flagsOf(nextDay)]).toEqual([200, FIRST]);
  });

  test('a replay is not rate limited, and a rate refusal leaves the key unused', async () => {
    const limited = await stack.account({ rateLimit: 1 });
    const fillAt = (when) =>
      stack.sql('UPDATE rate_buckets SET filled_at = now() + $2 WHERE account_id = $1', [
        limited.id,
        when,
      ]);
    const email = newEmail();
    await post(email, 'a', limited);
    await fillAt('1 hour');
    expect((await post(email, 'b', limited)).status).toBe(429);
    const replays = await Promise.all(times(10, () => post(email, 'a', limited)));
    expect(replays.map(flagsOf)).toEqual(times(10, () => REPLAY));
    await fillAt('-1 second');
    const later = await post(email, 'b', limited);
    expect([later.status, flagsOf(later)]).toEqual([200, FIRST]);
  });

  const json = (more) => JSON.stringify(wrap(newEmail(more)));
  const nested = '['.repeat(100_000) + ']'.repeat(100_000);
  test.each([
    ['a missing field', () => json({ subject: undefined }), 422, /subject/],
    ['no body', () => '', 422, /body/],
    ['malformed JSON', () => json({}).slice(0, -2), 400, /JSON/],
    ['bytes that are not UTF-8', () => Buffer.from(json({ text: 'é' }), 'latin1'), 400, /UTF-8/],
    ['a NUL', () => json({ text: 'a\0b' }), 422, /text/],
    ['a NUL in a field name', () => json({ headers: { 'X-\0': 'a' } }), 422, /headers/],
    ['half an emoji', () => json({ subject: '😀'.slice(0, 1) }), 422, /subject/],
    ['deep nesting', () => json({ tags: 0 }).replace(':0', `:${nested}`), 422, /nested/],
    ['an oversized body', () => Buffer.alloc(61 * 1024 * 1024, ' '), 413, /limit/],
  ])('%s is refused, stores nothing and leaves the key unused', async (_, body, status, names) => {
    const refused = await account.post(path, body(), { key: 'k' });
    expect(refused.body).toEqual({
      statusCode: status,
      name: expect.any(String),
      message: expect.stringMatching(names),
    });
    expect(refused.status).toBe(status);
    for (const table of ['emails', 'handovers', 'idempotency_keys', 'quota_usage']) {
      expect(await countRows(stack, table, account)).toBe(0);
    }
    const fixed = await post(newEmail(), 'k');
    expect([fixed.status, flagsOf(fixed)]).toEqual([200, FIRST]);
  });
});

test('each route has its own keys, and one covers a whole batch', async () => {
  const key = 'order 7/é?';
  const header = Buffer.from(key).toString('latin1');
  const single = await account.post('/emails', newEmail(), { key: header });
  const batch = await account.post('/emails/batch', [newEmail(), newEmail()], { key: header });
  expect(await usesOf(key)).toMatchObject([
    { route: 'POST /emails', resourceIds: [single.body.id] },
    { route: 'POST /emails/batch', resourceIds: batch.body.data.map(({ id }) => id) },
  ]);
  account = await stack.account();
  expect(await usesOf(key)).toEqual([]);
});

test('a batch that would pass the quota is refused whole', async () => {
  const limited = await stack.account({ dailyQuota: 3 });
  const batchOf = (size) =>
    limited.post(
      '/emails/batch',
      times(size, () => newEmail()),
    );
  const answers = [await batchOf(4), await batchOf(2), await batchOf(2), await batchOf(1)];
  expect(answers.map(({ status }) => status)).toEqual([429, 200, 429, 200]);
  expect(await countRows(stack, 'emails', limited)).toBe(3);
});

test('other routes ignore the header', async () => {
  const create = () => account.post('/api/v1/lists', { name: 'Readers' }, { key: 'k' });
  expect((await create()).body.data.id).not.toBe((await create()).body.data.id);
});

test('of 100 requests at once, only those with a NUL or half an emoji are refused', async () => {
  const texts = { 31: 'a\0b', 64: '😀'.slice(1) };
  const answers = await Promise.all(
    times(100, (n) =>
      account.post('/emails', newEmail({ text: texts[n] ?? '😀' }), { key: `${n}` }),
    ),
  );
  expect(answers.map(({ status }) => status)).toEqual(times(100, (n) => (texts[n] ? 422 : 200)));
  expect(await countRows(stack, 'emails', account)).toBe(98);
});

test('waiting on a stalled winner ends after 5 s in 503 with Retry-After, never 409', async () => {
  const winner = await holdKey(stack, account, 'k');
  const email = newEmail();
  const startedAt = Date.now();
  const answers = await Promise.all(
    stack.apis.map((api) => account.post('/emails', email, { key: 'k', api })),
  ).finally(winner.rollBack);
  expect(Date.now() - startedAt).toBeGreaterThanOrEqual(5000);
  for (const { status, headers } of answers) {
    expect([status, headers['retry-after']]).toEqual([503, '1']);
  }
  const retry = await account.post('/emails', email, { key: 'k' });
  expect([retry.status, flagsOf(retry)]).toEqual([200, FIRST]);
});

describeKeyRaces(() => stack);

test('any order of requests, expiry and Redis flushes matches a model of keys', async () => {
  const QUOTA = 5;
  const request = fc.record({
    route: fc.constantFrom('/emails', '/emails/batch'),
    key: fc.constantFrom('a', 'b', undefined),
    subject: fc.constantFrom('One', 'Two', null),
    api: fc.constantFrom(0, 1),
  });
  const step = fc.oneof({ arbitrary: request, weight: 6 }, fc.constantFrom('expire', 'flush'));

  const matchesModel = async (onMismatch, steps) => {
    const client = await stack.account({ dailyQuota: QUOTA, onMismatch });
    const used = new Map();
    let sent = 0;
    for (const step of steps) {
      if (step === 'flush') await stack.redis.command('FLUSHALL');
      if (step === 'expire') await ageKeys(client, '24 hours').then(() => used.clear());
      if (typeof step === 'string') continue;

      const { route, key, subject, api } = step;
      const email = newEmail({ to: 'model@example.test', subject });
      const body = route === '/emails' ? email : [email];
      const answer = await client.post(route, body, { key, api: stack.apis[api] });
      const first = key && used.get(route + key);
      if (first && first.subject !== subject && onMismatch === 'reject') {
        expect(answer.status).toBe(409);
      } else if (first) {
        const flags = first.subject === subject ? REPLAY : MISMATCH;
        expect([answer.text, flagsOf(answer)]).toEqual([first.text, flags]);
      } else {
        const status = subject === null ? 422 : sent === QUOTA ? 429 : 200;
        expect([answer.status, flagsOf(answer)]).toEqual([status, FIRST]);
        if (status !== 200) continue;
        used.set(route + key, { subject, text: answer.text });
        sent++;
      }
    }
    expect(await countRows(stack, 'handovers', client)).toBe(sent);
  };
  const steps = fc.array(step, { minLength: 8, maxLength: 16 });
  await fc.assert(fc.asyncProperty(fc.constantFrom('replay', 'reject'), steps, matchesModel), {
    seed: 1,
    numRuns: 20,
  });
});

test('logs carry request ids, and no key, address or body', async () => {
  const secret = 'confidential';
  const key = `${secret}-key`;
  const email = newEmail({ to: `${secret}@example.test`, subject: secret, text: secret });
  stack.smtp.once('dot', `550 ${email.to} is ${secret}`);
  const { body } = await account.post('/emails', email, { key });
  await account.post('/emails', { ...email, html: secret }, { key });
  await account.post('/emails', `{"${secret}`, { key: `${key}-2` });
  await stack.client(`so_${secret}`).get(`/emails/${secret}`);
  const { headers } = await account.get(`/api/v1/idempotency-keys?key=${key}`);

  await until(() => stack.apis[0].logs.some(({ reqId }) => reqId === headers['x-request-id']));
  await until(() => stack.workers[0].logs.some(({ emailId }) => emailId === body.id));
  const output = [...stack.apis, ...stack.workers].map((app) => app.output).join();
  for (const text of [secret, account.apiKey, '@example.test']) expect(output).not.toContain(text);
});
