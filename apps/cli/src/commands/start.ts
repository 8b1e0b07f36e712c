import { Settings } from '#platform/config';
import {
  DataDir,
  PrivatePostgres,
  PrivateRedis,
  RoleProcess,
  Supervisor,
} from '../launcher/index.js';
import { stopRequested } from '../exit.js';
import { banner } from './banner.js';

export async function start(): Promise<void> {
  const settings = new Settings();
  const stopping = stopRequested();
  // A mistake in SMTP_URL is told now, before any server has been started.
  if (settings.smtpUrl) (await import('#email/relays')).readRelayConfigs(settings);
  const dataDir = new DataDir(settings.dataDir);
  await dataDir.claim();
  // The terminal or pipe may close first, and a failed write must not cut the shutdown short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  const supervisor = new Supervisor();
  try {
    await Promise.race([startEverything(settings, dataDir, supervisor), stopping]);
    await stopping;
    console.error('Stopping, once what is being sent has finished…');
  } finally {
    await supervisor.stop();
  }
}

async function startEverything(given: Settings, dataDir: DataDir, supervisor: Supervisor) {
  const api = new RoleProcess('api', dataDir.path('api.pid'));
  const worker = new RoleProcess('worker', dataDir.path('worker.pid'));
  await Promise.all([api.stopLeftover(), worker.stopLeftover()]);

  if (!given.databaseUrl) dataDir.noteDestinationsIfNew();
  const postgres = given.databaseUrl ? undefined : new PrivatePostgres(dataDir.path('postgres'));
  const redis = given.redisUrl ? undefined : new PrivateRedis(dataDir.path('redis'));
  const [, { prepareDatabase }] = await Promise.all([
    supervisor.start(...[postgres, redis].filter((server) => server !== undefined)),
    import('./prepare-database.js'),
  ]);

  const servers = {
    ...process.env,
    DATABASE_URL: given.databaseUrl ?? postgres?.url,
    REDIS_URL: given.redisUrl ?? redis?.url,
    SENDONCE_CAPTURE_DIR: undefined,
  };
  const { credentials, destinations, paused } = await prepareDatabase(
    new Settings(servers),
    dataDir,
    postgres !== undefined,
  );
  const env = { ...servers, ...destinations };
  if (postgres) dataDir.saveDatabaseUrl(postgres.url);

  const adminPassword = given.adminPassword ?? credentials.adminPassword;
  api.env = worker.env = { ...env, ADMIN_PASSWORD: adminPassword };
  await supervisor.start(api, worker);
  console.log(banner(new Settings(env), credentials, api.url ?? '', paused));
}
