import type { SMTPServerDataStream, SMTPServerOptions, SMTPServerSession } from 'smtp-server';
import type { Caller } from '#accounts';
import type { Envelope } from '#email/messages';
import { MAX_MAILBOXES, parseMailbox } from '#email/mime';
import type { Answer } from '#idempotency';
import { isLoopback } from '#platform/config';
import { log } from '#platform/logging';
import type { Intake } from './intake.js';
import type { ServerLimits } from './limited-server.js';
import { SmtpPort, type Certificate } from './port.js';
import { reply, replyFor } from './replies.js';

interface Login {
  token: string;
  accountId: string;
}

export interface ListenerOptions {
  certificate?: Certificate;
  /** TLS from the first byte, as on port 465, in place of STARTTLS. */
  implicitTls?: boolean;
  /** Who may log in without TLS. Left out, it is this machine alone. */
  isLocal?: (address: string) => boolean;
  limits?: ServerLimits;
  intake: Intake;
  authenticate(token: string): Promise<Caller | undefined>;
  submit(caller: Caller, envelope: Envelope, message: Buffer): Promise<Answer>;
}

/** One port for submitting mail. The user name is ignored, and the password is an API key. */
export class Listener {
  private readonly port: SmtpPort;

  constructor(private readonly options: ListenerOptions) {
    const { certificate, implicitTls, isLocal = isLoopback, limits } = options;
    const mayLogIn = (session: SMTPServerSession) =>
      session.secure || isLocal(session.remoteAddress);

    const server: SMTPServerOptions = {
      secure: implicitTls,
      allowInsecureAuth: true,
      maxRecipients: 3 * MAX_MAILBOXES,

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
          async (caller) => {
            await this.port.paceLogin(session, caller?.account.id);
            if (!caller) {
              done(reply(535, 'The password must be a valid API key'));
              return;
            }
            const login: Login = { token: password ?? '', accountId: caller.account.id };
            this.port.assign(session, login.accountId);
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
    };
    this.port = new SmtpPort({ certificate, limits, server, receive: this.receive.bind(this) });
  }

  listen(port: number, host: string): Promise<number> {
    return this.port.listen(port, host);
  }

  close(): Promise<void> {
    return this.port.close();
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
