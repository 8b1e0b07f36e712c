import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { SMTPServerDataStream, SMTPServerOptions, SMTPServerSession } from 'smtp-server';
import type { Caller } from '#accounts';
import { MAX_ENCODED_BYTES, type Envelope } from '#email/messages';
import { MAX_MAILBOXES, parseMailbox } from '#email/mime';
import type { Answer } from '#idempotency';
import { isLoopback } from '#platform/config';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';
import type { Intake } from './intake.js';
import { LimitedServer, type ServerLimits } from './limited-server.js';
import { reply, replyFor } from './replies.js';

const LIMITS: ServerLimits = { maxPerLane: 500, keylessMs: 30_000 };
const IDLE_MS = 5 * 60 * 1000;
const DRAIN_MS = 20_000;

interface Login {
  token: string;
  accountId: string;
}

export interface ListenerOptions {
  certificate?: { cert: Buffer; key: Buffer };
  /** TLS from the first byte, as on port 465, in place of STARTTLS. */
  implicitTls?: boolean;
  /** Who may log in without TLS. Left out, it is this machine alone. */
  isLocal?: (address: string) => boolean;
  limits?: ServerLimits;
  intake: Intake;
  authenticate(token: string): Promise<Caller | undefined>;
  submit(caller: Caller, envelope: Envelope, message: Buffer): Promise<Answer>;
}

/** One SMTP port. The user name is ignored, and the password is an API key. */
export class Listener {
  private readonly server: LimitedServer;
  private readonly receiving = new Set<SMTPServerSession>();
  private closing = false;

  constructor(private readonly options: ListenerOptions) {
    const { certificate, implicitTls, isLocal = isLoopback, limits = LIMITS } = options;
    const mayLogIn = (session: SMTPServerSession) =>
      session.secure || isLocal(session.remoteAddress);

    const serverOptions: SMTPServerOptions = {
      ...certificate,
      secure: implicitTls,
      minVersion: 'TLSv1.2',
      // The library would otherwise offer a certificate whose private key is published.
      disabledCommands: certificate ? [] : ['STARTTLS'],
      allowInsecureAuth: true,
      banner: 'Sendonce',
      logger: false,
      disableReverseLookup: true,
      size: MAX_ENCODED_BYTES,
      maxRecipients: 3 * MAX_MAILBOXES,
      socketTimeout: IDLE_MS,
      closeTimeout: DRAIN_MS,

      onConnect: (session, done) => {
        if (mayLogIn(session)) done();
        else if (!certificate)
          done(reply(554, 'TLS is required, and this server has no certificate'));
        else {
          // A client that is not offered AUTH does not send its key in the clear.
          session.disabledCommands = ['AUTH'];
          done();
        }
      },
      onSecure: (_socket, session, done) => {
        session.disabledCommands = undefined;
        done();
      },
      onAuth: ({ password }, session, done) => {
        options.authenticate(password ?? '').then(
          (caller) => {
            if (!caller) return done(reply(535, 'The password must be a valid API key'));
            const login: Login = { token: password ?? '', accountId: caller.account.id };
            this.server.assign(session, login.accountId);
            done(null, { user: login });
          },
          (error: unknown) => done(reply(454, replyFor(error, session.id).message)),
        );
      },
      // With AUTH disabled, the library asks for no login at all.
      onMailFrom: (_address, session, done) =>
        done(session.user ? null : reply(530, 'Issue STARTTLS and log in first')),
      onRcptTo: ({ address }, _session, done) =>
        done(parseMailbox(address) ? null : reply(553, 'That is not a valid address')),
      onData: (stream, session, done) => {
        this.receiving.add(session);
        void this.receive(stream, session)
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
    this.server = new LimitedServer(serverOptions, limits);
    this.server.on('error', (error) => log.debug(`SMTP connection: ${messageOf(error)}`));
  }

  async listen(port: number, host: string): Promise<number> {
    const socket = this.server.listen(port, host);
    await once(socket, 'listening');
    return (socket.address() as AddressInfo).port;
  }

  /** Messages under way get their answer. Idle clients are told to come back later. */
  async close(): Promise<void> {
    this.closing = true;
    const closed = new Promise<void>((resolve) => this.server.close(resolve));
    this.dismissIdle();
    await closed;
  }

  private dismissIdle(): void {
    for (const connection of this.server.connections) {
      if (!this.receiving.has(connection.session)) connection.send(421, 'Server shutting down');
    }
  }

  private receive(stream: SMTPServerDataStream, session: SMTPServerSession): Promise<string> {
    const { token, accountId } = session.user as Login;
    const { mailFrom, rcptTo } = session.envelope;
    const envelope = {
      from: parseMailbox(mailFrom ? mailFrom.address : ''),
      to: rcptTo.flatMap(({ address }) => parseMailbox(address) ?? []),
    };
    return this.options.intake.hold(accountId, stream, async (message) => {
      // Again for each message, since a connection can outlive its key.
      const caller = await this.options.authenticate(token);
      if (!caller) throw reply(530, 'The API key has been revoked');
      const { resourceIds, replayed, mismatch } = await this.options.submit(
        caller,
        envelope,
        message,
      );
      const [emailId = ''] = resourceIds;
      log.info({ reqId: session.id, accountId: caller.account.id, emailId, replayed }, 'smtp');
      if (!replayed) return `Queued as ${emailId}`;
      return `Already queued as ${emailId}${mismatch ? ', with different content' : ''}`;
    });
  }
}
