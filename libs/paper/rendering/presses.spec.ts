import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { getPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { transformFileSync } from '@swc/core';
import { log } from '#platform/logging';
import { until } from '../../../test/support/until.js';
import { Presses } from './presses.js';

// Stands in for Typst, which cannot be made to crash or hang on demand.
const PROGRAM = `import { Socket } from 'node:net';
import { MessagePipe, PIPE_FD } from './message-pipe.mjs';
const pipe = new MessagePipe(new Socket({ fd: PIPE_FD }));
pipe.on('message', ({ input = '' }) => {
  if (input === 'crash') process.kill(process.pid, 'SIGKILL');
  if (input === 'panic') process.stderr.write('Dear Ann', () => process.kill(process.pid, 'SIGKILL'));
  if (input === 'panic') return;
  if (input === 'throw') throw new Error('No native binding');
  if (input === 'give up') process.stdout.write('It is too much', () => process.kill(process.pid, 'SIGKILL'));
  if (input === 'give up' || input === 'hang') return;
  while (input === 'spin');
  pipe.send({ result: input.files ? input : process.pid, rss: input === 'swell' ? 1e9 : 0, hasGivenWay: input === 'give way' });
});`;

const folder = mkdtempSync(join(tmpdir(), 'sendonce-presses-'));
const program = pathToFileURL(join(folder, 'press.mjs'));
writeFileSync(program, PROGRAM);
const { code } = transformFileSync('libs/paper/rendering/press/message-pipe.ts');
writeFileSync(join(folder, 'message-pipe.mjs'), code);

let presses;
const start = (perAccount, timeLimitMs = 30_000) =>
  (presses = new Presses({ program, args: [], perAccount, timeLimitMs }));
const run = (input: unknown = '', account = 'a') => presses.run(account, 'inspectBody', input);
const isGone = (pid) => {
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
};

afterEach(() => {
  presses.close();
  jest.useRealTimers();
});
afterAll(() => rmSync(folder, { recursive: true }));

test('work is shared among a fixed number of presses, which stop on close', async () => {
  start(2);
  const pids = [...new Set(await Promise.all(Array.from({ length: 8 }, () => run())))];
  expect(pids).toHaveLength(2);
  presses.close();
  await until(() => pids.every(isGone));
  await expect(run()).rejects.toThrow('shut down');
});

test('files go to a press and back whole, and are handed to the pipe without a copy', async () => {
  start(1);
  const large = randomBytes(3_000_000);
  const files = new Map([
    ['large', large],
    ['empty', Buffer.alloc(0)],
    ['part', large.subarray(5, 9)],
  ]);
  const write = jest.spyOn(Socket.prototype, 'write');
  const echo = await run({ files, note: 'é' });
  expect(write.mock.calls.some(([bytes]) => bytes === large)).toBe(true);
  write.mockRestore();
  expect(echo.note).toBe('é');
  expect([...echo.files].map(([name, bytes]) => bytes.equals(files.get(name)))).toEqual([
    true,
    true,
    true,
  ]);
});

test('a crash fails its own task and not the next', async () => {
  start(1);
  const [crashed, next] = await Promise.allSettled([run('crash'), run()]);
  expect(crashed).toMatchObject({ reason: { message: 'The renderer stopped unexpectedly' } });
  expect(next.status).toBe('fulfilled');
});

test("Node's own errors are logged, but not a panic's text, which quotes the letter", async () => {
  const warn = jest.spyOn(log, 'warn').mockImplementation(() => undefined);
  start(1);
  await Promise.allSettled([run('panic'), run('throw')]);
  expect(warn.mock.calls.map(([fields]) => fields)).toEqual([
    { exitCode: null, signalCode: 'SIGKILL' },
    { exitCode: 1, signalCode: null, stderr: expect.stringContaining('No native binding') },
  ]);
  warn.mockRestore();
});

test("a press's last words are the reason for its failure", async () => {
  start(1);
  await expect(run('give up')).rejects.toThrow('It is too much');
});

test("one account's endless tasks leave a press for another", async () => {
  start(2);
  const endless = Promise.allSettled(Array.from({ length: 6 }, () => run('hang')));
  expect(await run('', 'other')).toEqual(expect.any(Number));
  presses.close();
  await endless;
});

test.each(['swell', 'crash', 'give way'])(
  'an account whose tasks end their presses (%s) leaves the warm one to others',
  async (input) => {
    start(2);
    await Promise.allSettled([run(input)]);
    const warm = await run('', 'other');
    for (let task = 0; task < 3; task++) await Promise.allSettled([run(input)]);
    expect(await run('', 'other')).toBe(warm);
  },
);

test("an account's second task leaves another account its last warm press", async () => {
  start(2);
  const warm = await Promise.all([run('', 'other'), run('', 'other')]);
  const endless = Promise.allSettled([run('hang'), run('hang')]);
  expect(warm).toContain(await run('', 'other'));
  presses.close();
  await endless;
});

test('a task goes to the press that has had its kind, and others leave that one free', async () => {
  start(2);
  const assemble = () => presses.run('a', 'assemble', '');
  await Promise.all([run(), run()]);
  const loaded = await assemble();
  expect(await run()).not.toBe(loaded);
  expect(await assemble()).toBe(loaded);
});

test('the press that is kept ready outlives its idle time, and gets a first PDF', async () => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'performance'] });
  start(2, 600_000);
  await presses.keepOneReady();
  const [ready, other] = await Promise.all([run('', 'b'), run()]);
  await run();
  expect(await presses.run('c', 'assemble', '')).toBe(ready);
  for (let beat = 0; beat < 4; beat++) {
    jest.advanceTimersByTime(20_000);
    await presses.keepOneReady();
  }
  jest.useRealTimers();
  await until(() => isGone(other));
  expect(await run()).toBe(ready);
});

test("an account's batches leave the press that is kept ready to another's letter", async () => {
  start(2);
  await presses.keepOneReady();
  const ready = await run();
  const batch = () => presses.run('a', 'render', { letters: Array(21).fill({}) });
  expect(await Promise.all(Array.from({ length: 6 }, batch))).not.toContain(ready);
  expect(await presses.run('b', 'assemble', '')).toBe(ready);
});

test('a PDF waits for the press that is kept ready, but not for an endless task', async () => {
  start(2);
  const assemble = () => presses.run('a', 'assemble', '');
  await presses.keepOneReady();
  const [ready, next] = await Promise.all([run(), assemble()]);
  expect(next).toBe(ready);
  void run('hang').catch(() => undefined);
  expect(await assemble()).not.toBe(ready);
});

test('a runaway press is killed at the time limit', async () => {
  const rules = { program, args: [], perAccount: 1, timeLimitMs: 30_000 };
  presses = new Presses(rules);
  const pid = await run();
  rules.timeLimitMs = 100;
  await expect(run('spin')).rejects.toThrow('took over');
  await until(() => isGone(pid));
  rules.timeLimitMs = 30_000;
  expect(await run()).not.toBe(pid);
});

test('a press has a lower priority than its parent, without having to set it', async () => {
  start(1);
  expect(getPriority(await run())).toBe(Math.max(5, getPriority()));
});

test('a press that has lowered its priority is replaced', async () => {
  start(1);
  const lowered = await run('give way');
  expect(await run()).not.toBe(lowered);
});

test('a press that has swollen, or died while idle, is replaced', async () => {
  start(1);
  const swollen = await run('swell');
  const idle = await run();
  expect(idle).not.toBe(swollen);
  process.kill(idle, 'SIGKILL');
  await until(() => isGone(idle) && isGone(swollen));
  expect(await run()).not.toBe(idle);
});
