import { existsSync, readdirSync } from 'node:fs';
import { startStack, until } from '../support/index.js';
import { PaperClient } from '../support/paper.js';
import { processes } from '../support/processes.js';

const pressesOf = ({ pid }) => processes().filter(({ parent }) => parent === pid).length;
const threadsOf = ({ pid }) => readdirSync(`/proc/${pid}/task`).length;

let stack;
afterAll(() => stack?.stop());

test('a worker with no work keeps a renderer and two threads ready only beside a second account', async () => {
  stack = await startStack({ workers: 0 });
  await new PaperClient(await stack.account()).template();
  const alone = await stack.addWorker();
  await stack.account();
  // It would otherwise find the second account at its next look.
  alone.freeze();

  const shared = await stack.addWorker();
  await until(() => pressesOf(shared) === 1);
  if (existsSync('/proc')) await until(() => threadsOf(shared) >= threadsOf(alone) + 2);
  expect(pressesOf(alone)).toBe(0);
  alone.thaw();
});
