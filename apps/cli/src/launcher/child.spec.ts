import { Child } from './child.js';

test('a program that ignores the request to stop is killed after the grace', async () => {
  const child = new Child('/bin/sh', ['-c', 'trap "" TERM; echo ready; read -r line'], {});
  await new Promise((resolve) => child.process.stdout.once('data', resolve));
  await child.stop(50);
  expect(await child.ended).toBe('SIGKILL');
});

test('a program that is not there ends, saying why', async () => {
  expect(await new Child('/nowhere/program', [], {}).ended).toContain('ENOENT');
});
