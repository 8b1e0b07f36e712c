import { setTimeout as sleep } from 'node:timers/promises';
import { SMTPServer, type SMTPServerOptions, type SMTPServerSession } from 'smtp-server';
import { FairSemaphore, noteNewConnection, runInTurn } from '#platform/concurrency';
import { ConnectionLimit, KEYLESS } from '../http/connection-limit.js';
import type { Visit } from './door.js';
import { Doors } from './doors.js';
import { takeTurns, type Connection } from './take-turns.js';

interface OpenConnection {
  connection: Connection;
  visit: Visit;
  deadline: NodeJS.Timeout;
  lane?: string;
}

/** In a full lane each login closes the oldest connection, which must have time to send first. */
const FULL_LANE_REST_MS = 50;

export interface ServerLimits {
  /** Open connections of each account. */
  maxPerLane: number;
  /** Those that have not logged in. Well above an account's, or its connections would push out others'. */
  maxKeyless: number;
  /** How long a connection may stay open before `assign` is called for it. */
  keylessMs: number;
}

/** The library's `maxClients` counts everybody together, so idle strangers could take every place. */
export class LimitedServer extends SMTPServer {
  private readonly open = new Map<string, OpenConnection>();
  private readonly logins = new FairSemaphore(Infinity, { perLane: 1 });
  private readonly limit: ConnectionLimit<Connection>;
  private readonly doors = new Doors();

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
    this.limit = new ConnectionLimit(
      (lane) => (lane === KEYLESS ? limits.maxKeyless : limits.maxPerLane),
      (connection) => connection.send(421, 'Too many connections. Try again.'),
    );
    // This is the only sight of a connection before it starts.
    const add = this.connections.add.bind(this.connections);
    this.connections.add = (connection) => {
      this.admit(connection);
      return add(connection);
    };
  }

  /** Await this before answering a login, good or bad. */
  paceLogin({ id }: SMTPServerSession, lane = KEYLESS): Promise<void> {
    return this.logins.take(lane, async () => {
      const open = this.open.get(id);
      if (!open) return;
      const isFull = lane !== KEYLESS && this.limit.isFull(lane);
      const restMs = Math.max(isFull ? FULL_LANE_REST_MS : 0, open.visit.loginRestMs());
      if (restMs > 0) await sleep(restMs);
    });
  }

  /** Counts the session's connection as this lane's from now on. */
  assign({ id }: SMTPServerSession, lane: string): void {
    const open = this.open.get(id);
    if (!open) return;
    clearTimeout(open.deadline);
    open.lane = lane;
    this.doors.noteLogin(open.connection.remoteAddress, lane);
    this.limit.assign(open.connection, lane);
  }

  private admit(connection: Connection): void {
    const dismiss = () => connection.send(421, 'This connection has taken too long');
    const deadline = setTimeout(dismiss, this.limits.keylessMs).unref();
    const visit = this.doors.enter(connection.remoteAddress);
    const open: OpenConnection = { connection, visit, deadline };
    this.open.set(connection.session.id, open);
    takeTurns(connection, {
      run: (step) => (open.lane ? void runInTurn(open.lane, step) : visit.run(step)),
      isLoggedIn: () => open.lane !== undefined,
    });
    this.limit.assign(connection, KEYLESS);
  }

  private forget({ id }: SMTPServerSession): void {
    const open = this.open.get(id);
    if (!open) return;
    clearTimeout(open.deadline);
    this.limit.remove(open.connection);
    if (!open.lane) this.doors.noteLeftWithoutLogin(open.connection.remoteAddress);
    this.open.delete(id);
  }
}
