import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  cli,
  familyOf,
  paste,
  runStart,
  signalAll,
  startStack,
  stillRunning,
  tempFolder,
  until,
} from '../support/index.js';

// One story, in order, as each start costs seconds. The path is longer than a socket's may be, and
// lies in an owner-only folder that Postgres's own user cannot enter when the tests run as root.
const folder = tempFolder();
const env = { DATA_DIR: join(folder, `it's a ${'long '.repeat(25)}path`, 'data') };
let first, running, emailId;

const pidOf = (file: string) => parseInt(readFileSync(join(env.DATA_DIR, file), 'utf8'));
const everything = () => familyOf(running.child.process.pid);

beforeAll(async () => {
  first = running = await runStart({ env });
});
afterAll(async () => {
  await running?.child.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('the printed curl, pasted twice, gives one id and one captured message', async () => {
  expect(running.line('Email')).toMatch(/^captured, not sent/);
  emailId = (await paste(running.curl)).id;
  expect(emailId).toEqual(expect.any(String));
  expect(await paste(running.curl)).toEqual({ object: 'email', id: emailId });
  await until(
    async () => (await running.client.get(`/emails/${emailId}`)).body.last_event === 'sent',
  );
  expect(running.files('mail', '.eml')).toHaveLength(1);
});

test('secrets are owner-only, and in no command line', () => {
  const secretFiles = ['credentials.json', 'database-url', 'postgres/password'];
  for (const name of ['.', ...secretFiles]) {
    expect(statSync(join(env.DATA_DIR, name)).mode & 0o077).toBe(0);
  }
  const commandLines = stillRunning(everything()).join('\n').replaceAll(folder, '');
  expect(commandLines).toMatch(/listen_addresses=127\.0\.0\.1/);
  expect(commandLines).toMatch(/-server 127\.0\.0\.1:/);
  expect(commandLines).not.toContain(running.line('Admin password'));
  expect(commandLines).not.toMatch(/[0-9a-f]{48}/);
});

test('a second start on the same folder is refused, while other commands reach its database', async () => {
  const [second, list] = await Promise.all([
    cli(['start'], env),
    cli(['accounts', 'list', '--json'], env),
  ]);
  expect(second).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^sendonce: .*already running.*\n$/),
  });
  expect(JSON.parse(list.stdout)).toMatchObject([{ name: 'default' }]);
});

test('the API, Redis and Postgres come back after crashing', async () => {
  signalAll(['api.pid', 'redis/server.pid', 'postgres/server.pid'].map(pidOf), 'SIGKILL');
  await until(() => running.child.stderr.includes('api stopped (SIGKILL)'));
  await until(async () => (await running.client.get('/health')).body.redis === 'up');
  expect((await paste(running.curl)).id).toBe(emailId);
});

test('after all of it is killed, the next start has the same data and credentials', async () => {
  const pids = everything();
  signalAll(pids, 'SIGSTOP');
  signalAll(pids, 'SIGKILL');
  await running.child.ended;

  running = await runStart({ env });
  expect(running.line('API key')).toBe(first.line('API key'));
  expect(running.line('Admin password')).toBe(first.line('Admin password'));
  const replay = await paste(first.curl.replace(first.line('API'), running.line('API')));
  expect(replay.id).toBe(emailId);
});

test('after only the launcher is killed, a start at once takes the same port', async () => {
  const pids = everything();
  const { port } = new URL(running.line('API'));
  running.child.process.kill('SIGKILL');
  await running.child.ended;

  running = await runStart({ env: { ...env, PORT: port } });
  expect(stillRunning(pids)).toEqual([]);
  expect(running.files('mail', '.eml')).toHaveLength(1);
});

test('Ctrl-C stops everything', async () => {
  const pids = everything();
  process.kill(-running.child.process.pid, 'SIGINT');
  expect(await running.child.ended).toBe('exit code 0');
  await until(() => stillRunning(pids).length === 0, { timeout: 2000 });
});

test('a command starts the stopped database for as long as it needs it', async () => {
  expect((await cli(['pause', 'email'], env)).stdout).toBe('Paused email\n');
  expect(stillRunning([pidOf('postgres/server.pid')])).toEqual([]);
});

test('on a database of your own, it has a new key and captures nothing', async () => {
  const stack = await startStack({ apis: 0, workers: 0 });
  try {
    const { DATABASE_URL, REDIS_URL } = stack.env;
    const PRINT_URL = 'ipp://user:hunter2@127.0.0.1:1/printer';
    running = await runStart({ env: { ...env, DATABASE_URL, REDIS_URL, PRINT_URL } });
    expect(running.line('Email')).toBe('stays queued, as SMTP_URL is not set');
    expect(running.line('Letters')).toBe('REALLY SENT, through ipp://127.0.0.1:1');
    const { id } = await paste(running.curl);
    expect((await running.client.get(`/emails/${id}`)).body.last_event).toBe('queued');
    expect(running.files('mail', '.eml')).toHaveLength(1);
  } finally {
    await stack.stop();
  }
});

test('nothing outlives a launcher that is killed, even with its database gone', async () => {
  const pids = everything();
  expect(stillRunning(pids).join()).toContain('worker');
  running.child.process.kill('SIGKILL');
  await until(() => stillRunning(pids).length === 0);
});
