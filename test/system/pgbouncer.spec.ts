import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeKeyRaces } from '../e2e/key-races.js';
import { freePort, launch, startStack, until } from '../support/index.js';

/** A private PgBouncer in transaction mode, with fewer server connections than it has clients. */
async function startPgBouncer(stack): Promise<string> {
  const url = new URL(stack.databaseUrl);
  const folder = mkdtempSync(join(tmpdir(), 'sendonce-pgbouncer-'));
  stack.defer(() => rmSync(folder, { recursive: true, force: true }));
  const port = await freePort();
  writeFileSync(join(folder, 'users'), `"${url.username}" "${url.password}"\n`);
  writeFileSync(
    join(folder, 'pgbouncer.ini'),
    `[databases]
* = host=${url.hostname} port=${url.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${folder}/users
pool_mode = transaction
default_pool_size = 8
server_round_robin = 1
`,
  );
  // It refuses to stay root.
  const isRoot = process.getuid() === 0;
  if (isRoot) chmodSync(folder, 0o755);
  const user = isRoot ? ['--user', 'nobody'] : [];
  const bouncer = launch(['/usr/sbin/pgbouncer', ...user, join(folder, 'pgbouncer.ini')]);
  stack.defer(() => bouncer.stop(1000));
  await until(() => !bouncer.running || bouncer.stderr.includes('process up'));
  if (!bouncer.running) throw new Error(`PgBouncer did not start: ${bouncer.stderr}`);
  url.port = String(port);
  return url.href;
}

let stack;
beforeAll(async () => {
  stack = await startStack({
    apis: 2,
    workers: 2,
    env: async (stack) => ({ DATABASE_URL: await startPgBouncer(stack), DATABASE_POOL_SIZE: '4' }),
  });
});
afterAll(() => stack?.stop());

describeKeyRaces(() => stack);

test('migrate and pause work through it', async () => {
  for (const command of ['migrate', 'pause', 'resume']) {
    expect(await stack.cli(command)).toMatchObject({ code: 0, stderr: '' });
  }
});
