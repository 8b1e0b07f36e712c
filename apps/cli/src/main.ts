import { Command } from 'commander';
import { exit, fail } from './exit.js';

// Each command imports what it needs when it runs, so that none pays for loading the others.
const program = new Command('sendonce').description(
  'Sends email and paper mail. A retry never sends twice.',
);

program
  .command('api')
  .description('serve the HTTP APIs and the console')
  .action(async () => (await import('./commands/roles.js')).runApi());

program
  .command('worker')
  .description('deliver email and print letters')
  .action(async () => (await import('./commands/roles.js')).runWorker());

program
  .command('migrate')
  .description('bring the database up to date')
  .action(async () => (await import('./commands/migrate.js')).runMigrations());

await program.parseAsync().then(() => exit(0), fail);
