import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import SMTPConnection, {
  type SMTPConnectionEnvelope,
  type SMTPConnectionSendCallback,
} from 'nodemailer/lib/smtp-connection';
import { messageOf } from '#platform/errors';
import { isAboutLogin, type Attempt, type Ending, type Outgoing, type Refusals } from './relay.js';
import type { SmtpAddress } from './relay-config.js';

type SendError = NonNullable<Parameters<SMTPConnectionSendCallback>[0]>;

const CHUNK_BYTES = 64 * 1024;

/** One connection to the relay, sending one message at a time. */
export class SmtpSession {
  private offersUtf8 = false;
  private needsReset = false;

  private constructor(private readonly connection: SMTPConnection) {}

  static async open({ options, login }: SmtpAddress, onClosed: (session: SmtpSession) => void) {
    const connection = new SMTPConnection(options);
    const session = new SmtpSession(connection);
    connection.on('error', () => undefined).once('end', () => onClosed(session));
    try {
      await session.step((done) => connection.connect(done));
      session.offersUtf8 = /^250[ -]SMTPUTF8\b/im.test(connection.lastServerResponse || '');
      if (login) {
        // Going on without it would get "554 Relay access denied", which fails mail for good.
        if (!connection.allowsAuth)
          throw new Error('SMTP_URL has a login, and the relay offers none');
        await session.step((done) => connection.login({ ...login }, done));
      }
      return session;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  get isOpen(): boolean {
    return !this.connection.destroyed;
  }

  quit(): void {
    if (this.isOpen) this.connection.quit();
    // A relay that never answers must not keep the process alive.
    setTimeout(() => this.connection.close(), 200).unref();
  }

  async send(outgoing: Outgoing): Promise<Attempt> {
    if (outgoing.needsUtf8 && !this.offersUtf8) {
      const reply =
        '553 5.6.7 An address has non-ASCII letters before the @, and the relay does not offer SMTPUTF8';
      return { ending: 'refused', reply, refused: {} };
    }
    try {
      if (this.needsReset) await this.step((done) => this.connection.reset(done));
      this.needsReset = false;
    } catch (error) {
      this.connection.close();
      return { ending: 'interrupted', reply: messageOf(error), refused: {} };
    }
    return this.transmit(outgoing);
  }

  /**
   * nodemailer reports a break before and after the final dot alike. It writes the dot when the body
   * stream ends, so this ends the stream only after the mark, and knows for itself which side it is on.
   */
  private transmit(outgoing: Outgoing): Promise<Attempt> {
    const { from, to, message, signature } = outgoing;
    // nodemailer fills in this object as the relay answers each recipient.
    const envelope: Partial<SMTPConnectionEnvelope> & { mailError?: Error } = {
      from,
      to,
      size: message.length + (signature?.length ?? 0),
      use8BitMime: outgoing.is8Bit,
    };
    // Once MAIL is refused, a pipelined RCPT gets a 503 that says nothing about its recipient.
    const refused = (): Refusals =>
      Object.fromEntries(
        (envelope.mailError ? [] : (envelope.rejectedErrors ?? [])).map((error) => [
          String(error.recipient),
          String(error.response),
        ]),
      );

    return new Promise((resolve) => {
      let phase: 'envelope' | 'body' | 'dot' | 'ended' = 'envelope';
      let marking: Promise<unknown> = Promise.resolve();
      const end = (ending: Ending, reply: string, reusable: boolean) => {
        if (phase === 'ended') return;
        this.needsReset = phase === 'envelope';
        phase = 'ended';
        clearInterval(watch);
        if (!reusable) this.connection.close();
        const attempt = { ending, reply, refused: refused() };
        // A mark still in flight must land before the record that undoes it.
        void marking.then(() => resolve(attempt));
      };
      const watch = setInterval(() => {
        if (phase !== 'dot' && outgoing.abandoned()) end('withheld', 'Given back unsent', false);
      }, 1000);

      const sendDot = async () => {
        await outgoing.beforeDot(envelope.accepted ?? [], refused());
        // Hear of a connection that broke during the mark before the dot makes it an unknown.
        await nextTurn();
        if (phase === 'ended') return;
        phase = 'dot';
        body.push(null);
      };
      let offset = 0;
      const body = new Readable({
        read: () => {
          if (phase === 'envelope') phase = 'body';
          if (signature && offset === 0) body.push(signature);
          if (offset < message.length) body.push(message.subarray(offset, (offset += CHUNK_BYTES)));
          else
            marking = sendDot().catch((error: unknown) => end('withheld', messageOf(error), false));
        },
      });

      this.connection.send(envelope, body, (error, info) => {
        if (error) {
          const [ending, reply] = this.read(error, phase === 'dot');
          const isSpent = phase === 'body' || reply.startsWith('421') || isAboutLogin(reply);
          end(ending, reply, ending === 'refused' && !isSpent);
        } else if (phase === 'dot') end('accepted', info.response, true);
        else end('interrupted', `The relay answered too early: ${info.response}`, false);
      });
    });
  }

  private read(error: SendError, afterDot: boolean): [Ending, string] {
    const reply = error.response ?? '';
    if (error.code === 'EMESSAGE' && error.command === 'MAIL FROM')
      return ['refused', `552 5.3.4 ${error.message}`];
    const isAnswer =
      /^[45]\d\d/.test(reply) && (error.code === 'EENVELOPE' || error.code === 'EMESSAGE');
    if (!isAnswer) return [afterDot ? 'silent' : 'interrupted', error.message];
    // After MAIL the demand may be for one address alone, which must not stop everyone's mail.
    const stopsAllMail = error.command === 'MAIL FROM' && isAboutLogin(reply);
    return [stopsAllMail ? 'unreachable' : 'refused', reply];
  }

  /** nodemailer reports a failure through the callback or through an event, depending on the step. */
  private step(start: (done: (error?: Error | null) => void) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const done = (error?: Error | null) => {
        this.connection.off('error', done).off('end', closed);
        clearTimeout(timer);
        if (error) reject(error);
        else resolve();
      };
      const closed = () => done(new Error('The relay closed the connection'));
      const timer = setTimeout(() => done(new Error('The relay did not answer')), 45_000);
      this.connection.once('error', done).once('end', closed);
      start(done);
    });
  }
}
