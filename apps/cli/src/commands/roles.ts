import { log } from '#common';
import { required, Settings } from '#config';
import { stopRequested } from '../stop-signal.js';

type Start = (settings: Settings) => Promise<{ close(): Promise<void> }>;

export const runApi = () => run(async () => (await import('../../../api/src/main.js')).startApi);

export const runWorker = () =>
  run(async () => (await import('../../../worker/src/main.js')).startWorker);

async function run(load: () => Promise<Start>): Promise<void> {
  const settings = new Settings();
  required(settings.databaseUrl, 'DATABASE_URL');
  required(settings.redisUrl, 'REDIS_URL');
  log.level = settings.logLevel;
  const start = await load();
  const stopping = stopRequested();
  const role = await start(settings);
  log.flush();
  // `sendonce start` is listening, if it is the parent.
  process.send?.({ url: 'url' in role ? role.url : undefined }, () => undefined);
  await stopping;
  await role.close();
  await new Promise((done) => log.flush(done));
}
