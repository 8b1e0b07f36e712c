import { Global, Module } from '@nestjs/common';
import { Settings } from '#platform/config';
import { connect } from './data-source.js';
import { Database } from './database.js';
import { assertMigrated } from './migrate.js';
import { sharePool } from './share-pool.js';

export async function openDatabase(settings: Settings): Promise<Database> {
  const source = await connect(settings);
  try {
    await assertMigrated(source);
  } catch (error) {
    await source.destroy();
    throw error;
  }
  sharePool(source, settings.databasePoolSize);
  return new Database(source);
}

@Global()
@Module({
  providers: [{ provide: Database, inject: [Settings], useFactory: openDatabase }],
  exports: [Database],
})
export class DatabaseModule {}
