import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import SMTPConnection, {
  type SMTPConnectionEnvelope,
  type SMTPConnectionSendCallback,
} from 'nodemailer/lib/smtp-connection';
import { runInTurn } from '#platform/concurrency';
import { messageOf } from '#platform/errors';
import type { Attempt, Ending, Outgoing, Refusals, Step } from './relay.js';
import type { SmtpAddress } from './relay-config.js';
import { isAboutLogin, relayMessageIdIn } from './replies.js';

type SendError = NonNullable<Parameters<SMTPConnectionSendCallback>[0]>;

const CHUNK_BYTES = 64 * 1024;
/** A relay that reads as fast as it is written to would let one long message keep the event loop. */
const LONG_MESSAGES = 'long messages';
/** Mail that needs this connection may be waiting for the send to give up. */
const WATCH_MS = 100;
const STEPS: Partial<Record<string, Step>> = { 'MAIL FROM': 'mail', 'RCPT TO': 'rcpt' };

/** Since when a send has been waiting for the relay. Infinity while it waits for us instead. */
export interface Silence {
  since: number;
}

/** Ends a send whose dot has not gone out, if it is no longer wanted or the relay has stalled. */
export function reasonToStop(outgoing: Outgoing, silence: Silence): Attempt | undefined {
  if (outgoing.abandoned()) return { ending: 'withheld', reply: 'Given back unsent', refused: {} };
  const silentMs = performance.now() - silence.since;
  if (silentMs <= outgoing.maxSilenceMs()) return undefined;
  const reply = `It did not answer for ${Math.round(silentMs / 1000)} s`;
  return { ending: 'stalled', reply, refused: {} };
}

/**
 * nodemailer has one ORCPT for all recipients, and reads it anew for each RCPT, just after taking that
 * recipient from `rcptQueue`. It would replace `dsn` with a copy, so assigning to it does nothing.
 */
function askForDsn(envelope: Partial<SMTPConnectionEnvelope>, to: string[], envid: string): void {
  const get = () => {
    const recipient = to[to.length - (envelope.rcptQueue?.length ?? 0) - 1] ?? '';
    // The rfc822 type of address is for ASCII alone.
    const orcpt = /^[ -~]+$/.test(recipient) ? `rfc822;${recipient}` : null;
    return { ret: 'HDRS', envid, notify: 'SUCCESS,DELAY,FAILURE', orcpt };
  };
  Object.defineProperty(envelope, 'dsn', { get, set: () => undefined });
}

/** One connection to the relay, sending one message at a time. */
export class SmtpSession {
  /** It has carried a message. Some relays allow only so many for each connection. */
  isUsed = false;
  /** About how many error replies it has had since it last carried a message. */
  errorsInARow = 0;
  private offersUtf8 = false;
  private offers8Bit = false;
  private needsReset = false;

  private constructor(private readonly connection: SMTPConnection) {}

  static async open({ options, login }: SmtpAddress, onClosed: (session: SmtpSession) => void) {
    const connection = new SMTPConnection(options);
    const session = new SmtpSession(connection);
    connection.on('error', () => undefined).once('end', () => onClosed(session));
    try {
      await session.step((done) => connection.connect(done));
      session.offersUtf8 = /^250[ -]SMTPUTF8\b/im.test(connection.lastServerResponse || '');
      session.offers8Bit = /^250[ -]8BITMIME\b/im.test(connection.lastServerResponse || '');
      if (login) {
        // Going on without it would only get "554 Relay access denied", which hides the cause.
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

  async send(outgoing: Outgoing, silence: Silence): Promise<Attempt> {
    if (outgoing.needsUtf8 && !this.offersUtf8) {
      const reply =
        '553 5.6.7 An address has non-ASCII letters before the @, and the relay does not offer SMTPUTF8';
      return { ending: 'unsupported', reply, refused: {} };
    }
    if (outgoing.has7BitForm && !this.offers8Bit) {
      const reply = '554 5.6.3 The relay does not offer 8BITMIME';
      return { ending: 'unsupported', wants7Bit: true, reply, refused: {} };
    }
    try {
      if (this.needsReset) await this.step((done) => this.connection.reset(done));
      this.needsReset = false;
    } catch (error) {
      this.connection.close();
      return { ending: 'interrupted', reply: messageOf(error), refused: {} };
    }
    return this.transmit(outgoing, silence);
  }

  /**
   * nodemailer reports a break before and after the final dot alike. It writes the dot when the body
   * stream ends, so this ends the stream only after the mark, and knows for itself which side it is on.
   */
  private transmit(outgoing: Outgoing, silence: Silence): Promise<Attempt> {
    const { from, to, message, signature } = outgoing;
    // nodemailer fills in this object as the relay answers each recipient.
    const envelope: Partial<SMTPConnectionEnvelope> & { mailError?: Error } = {
      from,
      to,
      size: message.length + (signature?.length ?? 0),
      use8BitMime: outgoing.is8Bit,
    };
    if (outgoing.envelopeId) askForDsn(envelope, to, outgoing.envelopeId);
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
        const attempt = Object.assign({ reply, refused: refused() }, ending);
        // A mark still in flight must land before the record that undoes it.
        void marking.then(() => resolve(attempt));
      };
      let answeredRecipients = 0;
      const watch = setInterval(() => {
        const answered = (envelope.accepted?.length ?? 0) + (envelope.rejectedErrors?.length ?? 0);
        if (phase === 'envelope' && answered > answeredRecipients)
          silence.since = performance.now();
        answeredRecipients = answered;
        const stop = phase !== 'dot' && reasonToStop(outgoing, silence);
        if (stop) end(stop, stop.reply, false);
      }, WATCH_MS);

      const sendDot = async () => {
        silence.since = Infinity;
        await outgoing.beforeDot(envelope.accepted ?? [], refused());
        silence.since = performance.now();
        // Hear of a connection that broke during the mark before the dot makes it an unknown.
        await nextTurn();
        if (phase === 'ended') return;
        phase = 'dot';
        body.push(null);
      };
      let offset = 0;
      const nextChunk = () => {
        const isFirst = offset === 0;
        const chunk = message.subarray(offset, (offset += CHUNK_BYTES));
        // Copying one chunk costs less than a socket write for the signature alone.
        return isFirst && signature ? Buffer.concat([signature, chunk]) : chunk;
      };
      const body = new Readable({
        read: () => {
          if (phase === 'envelope') phase = 'body';
          silence.since = performance.now();
          if (offset === 0) body.push(nextChunk());
          else if (offset < message.length)
            void runInTurn(LONG_MESSAGES, () => body.push(nextChunk()));
          else
            marking = sendDot().catch((error: unknown) =>
              end({ ending: 'withheld' }, messageOf(error), false),
            );
        },
      });

      this.connection.send(envelope, body, (error, info) => {
        if (error) {
          const [ending, reply] = this.read(error, phase === 'dot');
          const isSpent = phase === 'body' || reply.startsWith('421') || isAboutLogin(reply);
          // One for each refused recipient, and one for the DATA that was sent behind them.
          this.errorsInARow += Math.max(envelope.rejectedErrors?.length ?? 0, 1) + 1;
          end(ending, reply, ['refused', 'unsupported'].includes(ending.ending) && !isSpent);
        } else if (phase === 'dot') {
          this.isUsed = true;
          this.errorsInARow = 0;
          const relayMessageId = relayMessageIdIn(info.response);
          end({ ending: 'accepted', relayMessageId }, info.response, true);
        } else
          end({ ending: 'interrupted' }, `The relay answered too early: ${info.response}`, false);
      });
    });
  }

  private read(error: SendError, afterDot: boolean): [Ending, string] {
    const reply = error.response ?? '';
    const refusal = { ending: 'refused', step: STEPS[error.command ?? ''] ?? 'data' } as const;
    if (error.code === 'EMESSAGE' && refusal.step === 'mail')
      return [{ ending: 'unsupported' }, `552 5.3.4 ${error.message}`];
    const isAnswer =
      /^[45]\d\d/.test(reply) && (error.code === 'EENVELOPE' || error.code === 'EMESSAGE');
    return isAnswer
      ? [refusal, reply]
      : [{ ending: afterDot ? 'silent' : 'interrupted' }, error.message];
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
