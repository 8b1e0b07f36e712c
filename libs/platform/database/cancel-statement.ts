import pg, { type Client } from 'pg';

const TIMEOUT_MS = 4000;

interface Backend {
  processID: number;
  secretKey: number;
}

interface CancelConnection extends pg.Connection {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processID: number, secretKey: number): void;
}

/**
 * Asks Postgres to stop the client's statement. It would otherwise run on after we have hung up, and
 * retries of a slow one would fill the server's connections however small the pool is.
 */
export function cancelStatement(client: Client): void {
  const { host, port, processID, secretKey } = client as Client & Backend;
  const connection = new pg.Connection() as CancelConnection;
  // If Postgres cannot be reached, there is nothing more to do.
  connection.on('error', () => undefined);
  connection.once('connect', () => connection.cancel(processID, secretKey));
  if (host.startsWith('/')) connection.connect(`${host}/.s.PGSQL.${port}`);
  else connection.connect(port, host);
  setTimeout(() => connection.stream.destroy(), TIMEOUT_MS).unref();
}
