import { findOrInstall, REDIS } from '../../dist/apps/cli/src/launcher/programs.js';
import { freePort } from '../../dist/apps/cli/src/launcher/index.js';
import { launch } from '../support/app.js';
import { startStack, until } from '../support/index.js';

let stack;
beforeAll(async () => (stack = await startStack({ apis: 0, workers: 0 })));
afterAll(() => stack?.stop());

async function startCluster(port: number) {
  const settings = {
    bind: '127.0.0.1',
    port,
    'cluster-enabled': 'yes',
    'cluster-port': await freePort(),
    'cluster-config-file': `nodes-${port}.conf`,
  };
  const options = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  const redis = launch([await findOrInstall(REDIS), ...options], { cwd: stack.folder });
  stack.defer(() => redis.process.kill('SIGKILL'));
  await until(() => redis.stdout.includes('Ready to accept'));
}

test.each(['api', 'worker'])('the %s refuses to start on a Redis Cluster', async (role) => {
  const port = await freePort();
  await startCluster(port);
  const env = { REDIS_URL: `redis://127.0.0.1:${port}` };
  await expect(role === 'api' ? stack.addApi(env) : stack.addWorker(env)).rejects.toThrow(
    'REDIS_URL names a Redis Cluster, which is not supported',
  );
});

test('a cluster that appears later is named by /health, and email is still accepted', async () => {
  const port = await freePort();
  const api = await stack.addApi({ REDIS_URL: `redis://127.0.0.1:${port}` });
  await startCluster(port);
  const health = async () => (await stack.anonymous.get('/health', { api })).body;
  await until(async () => (await health()).problem);
  expect(await health()).toMatchObject({
    status: 'ok',
    redis: 'down',
    problem: expect.stringContaining('Redis Cluster'),
  });
  const email = { from: 'a@example.test', to: 'b@example.test', subject: 'Hi', text: 'Hello' };
  const account = await stack.account();
  expect((await account.post('/emails', email, { key: 'k', api })).status).toBe(200);
});
