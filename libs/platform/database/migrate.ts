import { MigrationExecutor, type DataSource } from 'typeorm';
import type { Settings } from '#platform/config';
import { connect } from './data-source.js';

/** Applies what is pending, all or nothing, and gives the names. Safe from two processes at once. */
export async function migrate(settings: Settings): Promise<string[]> {
  const source = await connect(settings);
  try {
    return await source.transaction(async (manager) => {
      // TypeORM takes no lock of its own. A transaction's lock also works through PgBouncer.
      await manager.query(`SELECT pg_advisory_xact_lock(hashtext('sendonce migrations'))`);
      const executor = new MigrationExecutor(source, manager.queryRunner);
      return (await executor.executePendingMigrations()).map(({ name }) => name);
    });
  } finally {
    await source.destroy();
  }
}

export async function assertMigrated(source: DataSource): Promise<void> {
  const executor = new MigrationExecutor(source);
  const pending = await executor.getPendingMigrations();
  if (pending.length > 0) {
    throw new Error(
      `The database is behind by ${pending.length} migration(s): run "sendonce migrate"`,
    );
  }
}
