import { fileURLToPath } from 'node:url';
import type { ClientBase } from 'pg';
import { DataSource, DefaultNamingStrategy } from 'typeorm';
import { messageOf } from '#common';
import { required, type Settings } from '#config';

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string, given: string | undefined): string {
    return given ?? property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

const besideThisFile = (glob: string) => fileURLToPath(new URL('.', import.meta.url)) + glob;

export async function connect(settings: Settings): Promise<DataSource> {
  const source = new DataSource({
    type: 'postgres',
    url: required(settings.databaseUrl, 'DATABASE_URL'),
    applicationName: 'sendonce',
    poolSize: settings.databasePoolSize,
    // Also bounds the wait for a free connection.
    connectTimeoutMS: 4000,
    installExtensions: false,
    parseInt8: true,
    namingStrategy: new SnakeCaseColumns(),
    entities: [besideThisFile('../../*/src/**/*.entity.js')],
    migrations: [besideThisFile('migrations/*.js')],
    extra: {
      keepAlive: true,
      // The system's default would take two hours to notice that the other end has vanished.
      keepAliveInitialDelayMillis: 10_000,
      // A connection that breaks while lent out fails its query; unheard, it would end the process.
      onConnect: (client: ClientBase) => client.on('error', () => undefined),
    },
  });
  try {
    return await source.initialize();
  } catch (error) {
    throw new Error(`Cannot connect to Postgres (DATABASE_URL): ${messageOf(error)}`, {
      cause: error,
    });
  }
}
