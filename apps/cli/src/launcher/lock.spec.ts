import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { acquireLock } from './lock.js';

let root: string;
beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'sendonce-lock-'))));
afterEach(() => rmSync(root, { recursive: true }));

test('one contender holds it until it lets go', async () => {
  const releases = await Promise.all([1, 2, 3].map(() => acquireLock(root, 0)));
  const [release, ...others] = releases.filter((taken) => taken !== undefined);
  expect(others).toEqual([]);
  release();
  expect(await acquireLock(root, 0)).toBeDefined();
});

test('a claim does not pass to a later process with the same id', async () => {
  const claim = join(root, 'old');
  writeFileSync(claim, `${process.pid}\nan earlier start time\n${claim}`);
  expect(await acquireLock(root, 0)).toBeDefined();
});

test('a copy of a held folder is free', async () => {
  mkdirSync(join(root, 'held'));
  await acquireLock(join(root, 'held'), 0);
  cpSync(join(root, 'held'), join(root, 'copy'), { recursive: true });
  expect(await acquireLock(join(root, 'copy'), 0)).toBeDefined();
});
