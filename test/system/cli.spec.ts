import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { relaysOf } from '#accounts';
import { cli, ROOT, run, startStack } from '../support/index.js';

let stack;
beforeAll(async () => (stack = await startStack({ apis: 0, workers: 0 })));
afterAll(() => stack?.stop());

const json = async (...args: string[]) => JSON.parse((await stack.cli(...args, '--json')).stdout);

async function emptyDatabase(name: string) {
  const unique = `${name}_${process.pid}`;
  await stack.sql(`CREATE DATABASE ${unique}`);
  stack.defer(() => stack.sql(`DROP DATABASE ${unique} WITH (FORCE)`));
  return new URL(`/${unique}`, stack.databaseUrl).href;
}

test('an account is created with limits, and an update touches only what it names', async () => {
  const limits = ['--daily-quota', '5', '--rate-limit', '2'];
  const created = await json('accounts', 'create', 'acme', ...limits);
  expect(Object.keys(created)).toEqual(['id', 'name', 'apiKey']);
  expect(created.apiKey).toMatch(/^[\w-]+$/);
  expect(
    await stack.sql('SELECT token_hash FROM api_keys WHERE account_id = $1', [created.id]),
  ).toEqual([{ token_hash: createHash('sha256').update(created.apiKey).digest('hex') }]);

  const changes = ['--daily-quota', 'unlimited', '--on-mismatch', 'reject'];
  expect(await json('accounts', 'update', 'acme', ...changes)).toMatchObject({
    id: created.id,
    dailyQuota: null,
    rateLimit: 2,
    onMismatch: 'reject',
  });
});

test('an account is limited to relays that SMTP_URL has, until that is cleared', async () => {
  const SMTP_URL = 'smtp://127.0.0.1:1?name=main smtp://127.0.0.1:2?name=spare';
  const accounts = (command: string, env = {}) =>
    cli(['accounts', ...command.split(' ')], { ...stack.env, SMTP_URL, ...env });
  const stored = async () => {
    const statement = `SELECT ${relaysOf('id')} AS relays FROM accounts WHERE name = 'picky'`;
    return (await stack.sql(statement))[0].relays;
  };
  await accounts('create picky --relays spare,main');
  expect((await accounts('update picky --relays main,typo')).stderr).toMatch(/named "typo"/);
  expect((await accounts('list')).stdout).toMatch(/picky .* spare,main /);
  expect(await stored()).toEqual(['spare', 'main']);

  await accounts('update picky --relays elsewhere', { SMTP_URL: undefined });
  expect(await stored()).toEqual(['elsewhere']);
  await accounts('update picky --relays all');
  expect(await stored()).toBeNull();
});

test('a name cannot drive the terminal', async () => {
  await stack.account({ name: 'red\u001b[31m' });
  expect((await stack.cli('accounts', 'list')).stdout).toContain('red?[31m');
});

test('a revoked key leaves the list', async () => {
  const account = await stack.account();
  const [first] = await stack.sql('SELECT id FROM api_keys WHERE account_id = $1', [account.id]);
  const second = await json('keys', 'create', account.id, '--sending-only');
  await stack.cli('keys', 'revoke', first.id);
  expect(await json('keys', 'list', account.name)).toMatchObject([
    { id: second.id, permission: 'sending_access' },
  ]);
});

test('pause stops both channels, and resume can name one', async () => {
  await stack.cli('pause');
  await stack.cli('resume', 'email');
  expect(await stack.sql('SELECT channel FROM paused_channels')).toEqual([{ channel: 'print' }]);
});

test('two migrations at once both succeed, and one does the work', async () => {
  const env = { DATABASE_URL: await emptyDatabase('racing') };
  const results = await Promise.all([cli(['migrate'], env), cli(['migrate'], env)]);
  expect(results.map(({ code }) => code)).toEqual([0, 0]);
  expect(results.filter(({ stdout }) => stdout.includes('Applied'))).toHaveLength(1);
});

test('the entities describe the tables that the migrations make', async () => {
  const script = join(ROOT, 'test/support/describe-entities.js');
  const { stdout, stderr } = await run([process.execPath, script], { env: stack.env });
  expect(stderr).toBe('');
  const declared = JSON.parse(stdout);
  const actual = await stack.sql(
    `SELECT attrelid::regclass::text AS table, attname AS column,
            format_type(atttypid, NULL) AS type, NOT attnotnull AS nullable
       FROM pg_attribute
      WHERE attrelid = ANY ($1::regclass[]) AND attnum > 0 AND NOT attisdropped`,
    [declared.map(({ table }) => table)],
  );
  const lines = (columns) =>
    columns.map((c) => `${c.table}.${c.column} ${c.type}${c.nullable ? '' : ' not null'}`).sort();
  expect(lines(declared)).toContain('accounts.name text not null');
  expect(lines(declared)).toEqual(lines(actual));
});

describe('a failure is one line', () => {
  async function expectFailure(command: string, env: object, message: RegExp) {
    const { code, stdout, stderr } = await cli(command.split(' '), {
      ...stack.env,
      DATA_DIR: join(stack.folder, 'data'),
      LOG_LEVEL: 'error',
      ...env,
    });
    expect(stderr).toMatch(/^sendonce: .*\n$/);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('hunter2');
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  }

  test.each([
    ['api', { DATABASE_URL: undefined }, /DATABASE_URL is not set/],
    ['start', { SMTP_URL: 'me:hunter2@relay' }, /SMTP_URL must be a valid URL/],
    ['worker', { SMTP_URL: 'smtp://me:hunter2@127.0.0.1?pool=1' }, /"pool" is not an option/],
    ['start', { PORT: 'http' }, /PORT must be a whole number/],
    ['api', { TRUSTED_PROXIES: '10.0.0.0/33' }, /TRUSTED_PROXIES must be IP addresses/],
    ['start', { DATA_DIR: '/dev/null/data' }, /Cannot write to DATA_DIR/],
    ['accounts create acme --daily-quota 1.5', {}, /--daily-quota must be a whole number/],
    ['pause fax', {}, /email, print/],
    ['retry --since 01/02/2026', {}, /--since "01\/02\/2026" is not a clear time/],
    ['retry --since 1h --account=', {}, /--account is empty/],
  ])('%s with %j', expectFailure);

  test('for a wrong database password', () => {
    const url = Object.assign(new URL(stack.databaseUrl), { password: 'hunter2' });
    return expectFailure('migrate', { DATABASE_URL: url.href }, /DATABASE_URL.*password/);
  });

  test('for a database that is behind', async () => {
    const env = { DATABASE_URL: await emptyDatabase('behind') };
    await expectFailure('worker', env, /run "sendonce migrate"/);
  });

  test('for a port that is taken', () =>
    expectFailure('api', { PORT: stack.smtp.port }, /already in use: set another PORT/));
});
