import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { SMTPServerDataStream, SMTPServerOptions, SMTPServerSession } from 'smtp-server';
import { MAX_ENCODED_BYTES } from '#email/messages';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';
import { acceptManyInEachPass, BACKLOG } from '../http/accept-many.js';
import { LimitedServer, type ServerLimits } from './limited-server.js';
import { replyFor } from './replies.js';

const LIMITS: ServerLimits = { maxPerLane: 500, maxKeyless: 4096, keylessMs: 30_000 };
const IDLE_MS = 5 * 60 * 1000;
const DRAIN_MS = 20_000;

export interface Certificate {
  cert: Buffer;
  key: Buffer;
}

interface PortOptions {
  certificate?: Certificate;
  limits?: ServerLimits;
  /** Who may send, and to whom. */
  server: SMTPServerOptions;
  /** Gives the text of the 250, once the message is committed. */
  receive: (stream: SMTPServerDataStream, session: SMTPServerSession) => Promise<string>;
}

/** What every SMTP port has in common: its limits, its answer to a message, and a clean stop. */
export class SmtpPort {
  private readonly server: LimitedServer;
  private readonly receiving = new Set<SMTPServerSession>();
  private closing = false;
  private closeCopies?: () => void;

  constructor({ certificate, limits = LIMITS, server, receive }: PortOptions) {
    const options: SMTPServerOptions = {
      ...server,
      ...certificate,
      minVersion: 'TLSv1.2',
      // The library would otherwise offer a certificate whose private key is published.
      disabledCommands: [...(server.disabledCommands ?? []), ...(certificate ? [] : ['STARTTLS'])],
      banner: 'Sendonce',
      logger: false,
      disableReverseLookup: true,
      size: MAX_ENCODED_BYTES,
      socketTimeout: IDLE_MS,
      closeTimeout: DRAIN_MS,
      onData: (stream, session, done) => {
        this.receiving.add(session);
        void receive(stream, session)
          .then(
            (text) => done(null, text),
            (error: unknown) => done(stream.errored ?? replyFor(error, session.id)),
          )
          .finally(() => {
            this.receiving.delete(session);
            if (this.closing) setImmediate(() => this.dismissIdle());
          });
      },
    };
    this.server = new LimitedServer(options, limits);
    this.server.on('error', (error) => log.debug(`SMTP connection: ${messageOf(error)}`));
  }

  paceLogin(session: SMTPServerSession, lane?: string): Promise<void> {
    return this.server.paceLogin(session, lane);
  }

  /** Counts the session's connection as this lane's from now on. */
  assign(session: SMTPServerSession, lane: string): void {
    this.server.assign(session, lane);
  }

  async listen(port: number, host: string): Promise<number> {
    const socket = this.server.listen(port, host, BACKLOG);
    await once(socket, 'listening');
    this.closeCopies = await acceptManyInEachPass(socket);
    return (socket.address() as AddressInfo).port;
  }

  /** Messages under way get their answer. Idle clients are told to come back later. */
  async close(): Promise<void> {
    this.closing = true;
    this.closeCopies?.();
    const closed = new Promise<void>((resolve) => this.server.close(resolve));
    this.dismissIdle();
    await closed;
  }

  private dismissIdle(): void {
    for (const connection of this.server.connections) {
      if (!this.receiving.has(connection.session)) connection.send(421, 'Server shutting down');
    }
  }
}
