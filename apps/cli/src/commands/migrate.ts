import { Settings } from '#config';
import { migrate } from '#database';

export async function runMigrations(): Promise<void> {
  const applied = await migrate(new Settings());
  for (const name of applied) console.log(`Applied ${name}`);
  console.log('The database is up to date.');
}
