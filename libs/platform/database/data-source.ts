import { fileURLToPath } from 'node:url';
import type { Client } from 'pg';
import { DataSource, DefaultNamingStrategy } from 'typeorm';
import { required, type Settings } from '#platform/config';
import { messageOf } from '#platform/errors';
import { isReadOnly } from './errors.js';

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string, given: string | undefined): string {
    return given ?? property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

const besideThisFile = (glob: string) => fileURLToPath(new URL('.', import.meta.url)) + glob;

function handleConnectionErrors(client: Client): void {
  // A connection that breaks while in use fails its query. With no listener, it would also crash us.
  client.on('error', () => undefined);
  // A connection made during a failover may reach a replica, and a busy pool would keep it for ever.
  client.connection.on('errorMessage', (error) => {
    if (isReadOnly(error)) void client.end();
  });
}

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
    entities: [besideThisFile('../../**/*.entity.js')],
    migrations: [besideThisFile('../../**/migrations/*.js')],
    extra: {
      // On busy cores a new connection takes up to a second, so none is closed for being idle.
      min: settings.databasePoolSize,
      keepAlive: true,
      // The system's default would take two hours to notice that the other end has vanished.
      keepAliveInitialDelayMillis: 10_000,
      onConnect: handleConnectionErrors,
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
