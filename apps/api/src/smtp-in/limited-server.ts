import { SMTPServer, type SMTPServerOptions, type SMTPServerSession } from 'smtp-server';
import { noteNewConnection } from '#platform/concurrency';
import { ConnectionLimit, KEYLESS } from '../http/connection-limit.js';

type Connection = SMTPServer['connections'] extends Set<infer Each> ? Each : never;

export interface ServerLimits {
  /** Open connections of each account, and of all who have not logged in. */
  maxPerLane: number;
  /** How long a connection may stay open before `assign` is called for it. */
  keylessMs: number;
}

/** The library's `maxClients` counts everybody together, so idle strangers could take every place. */
export class LimitedServer extends SMTPServer {
  private readonly open = new Map<string, { connection: Connection; deadline: NodeJS.Timeout }>();
  private readonly limit: ConnectionLimit<Connection>;

  constructor(
    options: SMTPServerOptions,
    private readonly limits: ServerLimits,
  ) {
    super({
      ...options,
      // Makes a connection of a socket before its TLS handshake, so that the limits cover that too.
      needsUpgrade: options.secure,
      onClose: (session) => this.forget(session),
    });
    this.server.on('connection', noteNewConnection);
    this.limit = new ConnectionLimit(limits.maxPerLane, (connection) =>
      connection.send(421, 'Too many connections. Try again.'),
    );
  }

  override connect(...given: Parameters<SMTPServer['connect']>): void {
    super.connect(...given);
    const connection = [...this.connections].at(-1);
    if (!connection) return;
    const dismiss = () => connection.send(421, 'This connection has taken too long');
    const deadline = setTimeout(dismiss, this.limits.keylessMs).unref();
    this.open.set(connection.session.id, { connection, deadline });
    this.limit.assign(connection, KEYLESS);
  }

  /** Counts the session's connection as this lane's from now on. */
  assign({ id }: SMTPServerSession, lane: string): void {
    const { connection, deadline } = this.open.get(id) ?? {};
    clearTimeout(deadline);
    if (connection) this.limit.assign(connection, lane);
  }

  private forget({ id }: SMTPServerSession): void {
    const { connection, deadline } = this.open.get(id) ?? {};
    clearTimeout(deadline);
    if (connection) this.limit.remove(connection);
    this.open.delete(id);
  }
}
