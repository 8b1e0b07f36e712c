import { migrate } from '#platform/database';
import { withSettings } from './database.js';

export const runMigrations = () =>
  withSettings(async (settings) => {
    for (const name of await migrate(settings)) console.log(`Applied ${name}`);
    console.log('The database is up to date.');
  });
