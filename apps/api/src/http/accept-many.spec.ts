import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setImmediate as nextPass } from 'node:timers/promises';
import { log } from '#platform/logging';
import { acceptManyInEachPass } from './accept-many.js';

/** The connections are all waiting by the time that this process's event loop runs again. */
const CONNECT = `
  for (let n = 0; n < 320; n++) require('node:net').connect(process.argv[1], '127.0.0.1').on('connect', function () {
    this.unref();
  })`;

test("a burst of connections is accepted in a few passes, as the server's own, until it closes", async () => {
  const accepted = [];
  const server = createServer({ pauseOnConnect: true }, (socket) => accepted.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const closeCopies = await acceptManyInEachPass(server);
  try {
    execFileSync(process.execPath, ['--eval', CONNECT, String(port)]);
    for (let passes = 0; passes < 12; passes++) await nextPass();
    expect(accepted).toHaveLength(320);
    expect(await new Promise((resolve) => server.getConnections((_, n) => resolve(n)))).toBe(320);
  } finally {
    closeCopies();
    server.close();
    for (const socket of accepted) socket.destroy();
  }
  await expect(once(connect(port, '127.0.0.1'), 'connect')).rejects.toMatchObject({
    code: 'ECONNREFUSED',
  });
});

test.each([
  ['cannot be started', '/no/such/program'],
  ['ends at once', '/usr/bin/false'],
])('the server still accepts if the process that makes the copies %s', async (_, program) => {
  const server = createServer((socket) => socket.end('hello'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const execPath = jest.replaceProperty(process, 'execPath', program);
  const warn = jest.spyOn(log, 'warn').mockImplementation(() => undefined);
  try {
    await acceptManyInEachPass(server);
    const [greeting] = await once(connect(server.address().port, '127.0.0.1'), 'data');
    expect(String(greeting)).toBe('hello');
    expect(warn).toHaveBeenCalledTimes(1);
  } finally {
    execPath.restore();
    warn.mockRestore();
    server.close();
  }
});
