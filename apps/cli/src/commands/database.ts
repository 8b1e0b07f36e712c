import { existsSync } from 'node:fs';
import { Settings } from '#platform/config';
import { migrate, openDatabase, type Database } from '#platform/database';
import { DataDir, PrivatePostgres } from '../launcher/index.js';

/** Without DATABASE_URL, a command works on the private database, starting it if it is stopped. */
async function withSettings(work: (settings: Settings) => Promise<void>): Promise<void> {
  const settings = new Settings();
  const dataDir = new DataDir(settings.dataDir);
  if (settings.databaseUrl || !existsSync(dataDir.path('postgres'))) return work(settings);

  const workOn = (url: string) => work(new Settings({ ...process.env, DATABASE_URL: url }));
  const runningUrl = dataDir.databaseUrl;
  if (runningUrl) return workOn(runningUrl);

  await dataDir.claim();
  const postgres = await new PrivatePostgres(dataDir.path('postgres')).start();
  try {
    await workOn(postgres.url);
  } finally {
    await postgres.stop();
  }
}

export const withDatabase = (work: (db: Database) => Promise<void>) =>
  withSettings(async (settings) => {
    const db = await openDatabase(settings);
    try {
      await work(db);
    } finally {
      await db.onApplicationShutdown();
    }
  });

export const runMigrations = () =>
  withSettings(async (settings) => {
    for (const name of await migrate(settings)) console.log(`Applied ${name}`);
    console.log('The database is up to date.');
  });
