import { setImmediate as nextPass, setTimeout as sleep } from 'node:timers/promises';
import { SMTPServer, type SMTPServerOptions, type SMTPServerSession } from 'smtp-server';
import { FairSemaphore, keylessAt, noteNewConnection, runInTurn } from '#platform/concurrency';
import { ConnectionLimit, KEYLESS } from '../http/connection-limit.js';

type Connection = SMTPServer['connections'] extends Set<infer Each> ? Each : never;

interface OpenConnection {
  connection: Connection;
  deadline: NodeJS.Timeout;
  lane?: string;
}

/** A door for each address, or a login would wait behind thousands of others' at each of its steps. */
const doorOf = ({ remoteAddress }: SMTPServerSession) => keylessAt(`SMTP from ${remoteAddress}`);

/** While more commands than this wait at those doors, a login rests before it is answered. */
const LONG_LINE = 20;
const LOGIN_REST_MS = 50;
let waitingBeforeLogin = 0;

/** A handshake takes milliseconds, in no turn. So each door begins only two in a pass of the event loop. */
const handshakes = new FairSemaphore(Infinity, { perLane: 2 });

export interface ServerLimits {
  /** Open connections of each account. */
  maxPerLane: number;
  /** Those that have not logged in. Well above an account's, or its connections would push out others'. */
  maxKeyless: number;
  /** How long a connection may stay open before `assign` is called for it. */
  keylessMs: number;
}

const ENVELOPE_COMMAND = /^(MAIL|RCPT|DATA)/i;

/** The library writes each reply by itself. Those to a pipelined envelope can share one packet. */
function shareWrite({ _socket: socket }: Connection, command: Buffer): void {
  if (!ENVELOPE_COMMAND.test(command.toString('latin1', 0, 4))) socket.uncork();
  else if (!socket.writableCorked) {
    socket.cork();
    setImmediate(() => socket.uncork());
  }
}

/**
 * Each command waits for its lane's turn on the event loop, and the library reads no further meanwhile.
 * It has no hook for a command such as NOOP, so this wraps the method that every command goes through.
 */
function answerInTurn(open: OpenConnection): void {
  const { connection } = open;
  const answer = connection._onCommand.bind(connection);
  connection._onCommand = (command, readNext) => {
    // Strangers share one lane, so each gets one command in a turn, however many it has pipelined.
    const next = open.lane ? readNext : () => setImmediate(() => readNext?.());
    const { lane } = open;
    if (!lane) waitingBeforeLogin++;
    const caller = lane ?? doorOf(connection.session);
    const step = () => {
      if (!lane) waitingBeforeLogin--;
      if (connection._closed) return;
      if (open.lane) shareWrite(connection, command);
      answer(command, next);
    };
    if (/^STARTTLS/i.test(command.toString('latin1', 0, 8)))
      void handshakes.take(caller, () => Promise.all([runInTurn(caller, step), nextPass()]));
    else void runInTurn(caller, step);
  };
}

/** The library's `maxClients` counts everybody together, so idle strangers could take every place. */
export class LimitedServer extends SMTPServer {
  private readonly open = new Map<string, OpenConnection>();
  private readonly logins = new FairSemaphore(Infinity, { perLane: 1 });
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
    this.limit = new ConnectionLimit(
      (lane) => (lane === KEYLESS ? limits.maxKeyless : limits.maxPerLane),
      (connection) => connection.send(421, 'Too many connections. Try again.'),
    );
  }

  override connect(...given: Parameters<SMTPServer['connect']>): void {
    super.connect(...given);
    const connection = [...this.connections].at(-1);
    if (!connection) return;
    const dismiss = () => connection.send(421, 'This connection has taken too long');
    const deadline = setTimeout(dismiss, this.limits.keylessMs).unref();
    const open = { connection, deadline };
    this.open.set(connection.session.id, open);
    answerInTurn(open);
    this.limit.assign(connection, KEYLESS);
  }

  /**
   * Await this before answering a login, good or bad. Until then nobody knows whose a connection is, and
   * all from one address share a line. Clients that connect for each message wait here instead, by account.
   */
  paceLogin({ id }: SMTPServerSession, lane = KEYLESS): Promise<void> {
    return this.logins.take(lane, async () => {
      if (!this.open.has(id)) return;
      // In a full lane each login closes the oldest connection, which must have time to send first.
      const isFull = lane !== KEYLESS && this.limit.isFull(lane);
      if (isFull || waitingBeforeLogin > LONG_LINE) await sleep(LOGIN_REST_MS);
    });
  }

  /** Counts the session's connection as this lane's from now on. */
  assign({ id }: SMTPServerSession, lane: string): void {
    const open = this.open.get(id);
    if (!open) return;
    clearTimeout(open.deadline);
    open.lane = lane;
    this.limit.assign(open.connection, lane);
  }

  private forget({ id }: SMTPServerSession): void {
    const { connection, deadline } = this.open.get(id) ?? {};
    clearTimeout(deadline);
    if (connection) this.limit.remove(connection);
    this.open.delete(id);
  }
}
