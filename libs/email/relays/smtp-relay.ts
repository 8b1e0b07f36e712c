import { CircuitBreaker } from '#handover';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';
import { OpenSessions } from './open-sessions.js';
import type { Attempt, Outgoing, Relay } from './relay.js';
import type { SmtpAddress } from './relay-config.js';
import { withoutAddresses } from './replies.js';
import { reasonToStop, SmtpSession, type Silence } from './smtp-session.js';

const IDLE_MS = 30_000;
const RETEST_LIMIT_MS = 5000;
const MAX_PROBE_MS = 10_000;

/** It is logged and shown to every account, and a relay may name the operator's login in it. */
const reasonOf = (error: unknown) => withoutAddresses(messageOf(error));

/** A relay that allows each connection only so many messages says 421 to the next one's MAIL. */
const onlyEndsConnection = (attempt: Attempt) =>
  attempt.ending === 'refused' && attempt.step === 'mail' && attempt.reply.startsWith('421');

/** A pool of connections that knows when the relay itself is the trouble, and when it is back. */
export class SmtpRelay implements Relay {
  connectionLimit = Infinity;
  private readonly open = new OpenSessions();
  private readonly opening = new Set<Promise<unknown>>();
  private readonly waiting: (() => void)[] = [];
  private retestLimitAt = 0;
  private readonly silences = new Set<Silence>();
  private lastAnswerAt = 0;
  private readonly breaker = new CircuitBreaker(MAX_PROBE_MS);
  private probe?: NodeJS.Timeout;
  private readonly ticker = setInterval(() => {
    this.open.quitIdleFor(IDLE_MS);
    this.retestLimit();
    this.wakeAll();
  }, 1000);

  constructor(
    private readonly name: string,
    private readonly address: SmtpAddress,
  ) {}

  outage(): string | undefined {
    return this.breaker.reason;
  }

  get isShortOfConnections(): boolean {
    return this.connectionLimit <= this.open.fewestToKeep;
  }

  silentMs(): number {
    let since = Infinity;
    for (const silence of this.silences) since = Math.min(since, silence.since);
    return Math.max(performance.now() - Math.max(since, this.lastAnswerAt), 0);
  }

  async send(outgoing: Outgoing): Promise<Attempt> {
    const silence = { since: performance.now() };
    this.silences.add(silence);
    try {
      for (;;) {
        const session = await this.acquire(outgoing, silence);
        if (!(session instanceof SmtpSession)) return session;
        silence.since = performance.now();
        const attempt = await session.send(outgoing, silence);
        attempt.hasLostConnection = !session.isOpen;
        this.release(session);
        if (attempt.ending === 'accepted' || attempt.ending === 'refused')
          this.lastAnswerAt = performance.now();
        if (!session.isUsed || !onlyEndsConnection(attempt)) return attempt;
      }
    } finally {
      this.silences.delete(silence);
    }
  }

  closeRefusedConnections(): void {
    this.open.replaceRefused();
  }

  close(): void {
    clearTimeout(this.probe);
    clearInterval(this.ticker);
    this.open.quitIdleFor(0);
  }

  /** A session, or why there is none to be had. */
  private async acquire(outgoing: Outgoing, silence: Silence): Promise<SmtpSession | Attempt> {
    while (this.breaker.reason === undefined) {
      const isAtLimit = this.open.size >= this.connectionLimit;
      const session = this.takeIdle(outgoing, isAtLimit);
      if (session) return session;
      if (this.isReplacingEnough()) {
        await this.change();
        continue;
      }
      if (isAtLimit) {
        if (outgoing.needsFreeConnection)
          return { ending: 'withheld', reply: 'No connection is free', refused: {} };
        await this.change();
        // A connection that others are being answered on is worth waiting for.
        silence.since = Math.max(silence.since, this.lastAnswerAt);
        const stop = !this.open.hasIdle && reasonToStop(outgoing, silence);
        if (stop) return stop;
        continue;
      }
      try {
        return await this.connect();
      } catch (error) {
        await Promise.any(this.opening).catch(() => undefined);
        // With others open, the relay is up and only limits our connections: share those.
        this.connectionLimit = this.open.size || Infinity;
        // It may only not have noticed yet that another has closed.
        this.retestLimitAt = 0;
        if (this.open.size === 0) this.fail(reasonOf(error));
      }
    }
    return { ending: 'unreachable', reply: this.breaker.reason, refused: {} };
  }

  private takeIdle({ isLikelyRefused }: Outgoing, isAtLimit: boolean): SmtpSession | undefined {
    const { open, opening } = this;
    if (isAtLimit) return open.takeFresh() ?? open.takeWorn();
    const hasRoom = open.size + opening.size < open.mostAtOnce;
    return isLikelyRefused && hasRoom ? open.takeRefused() : open.takeFresh();
  }

  private change(): Promise<void> {
    return new Promise((wake) => this.waiting.push(wake));
  }

  /** The relay counts those that are worn or closing too, and may allow no more than there were. */
  private isReplacingEnough(): boolean {
    const { open, opening } = this;
    const isUnderWay = open.staying < open.size || (open.hasIdle && opening.size > 0);
    return isUnderWay && open.size + opening.size >= open.mostAtOnce;
  }

  private async connect(): Promise<SmtpSession> {
    const opening = SmtpSession.open(this.address, (closed) => this.forget(closed)).then(
      (session) => {
        if (!session.isOpen) throw new Error('The relay closed the connection');
        this.open.add(session);
        this.connectionLimit = Math.max(this.connectionLimit, this.open.size);
        return session;
      },
    );
    this.opening.add(opening);
    return opening.finally(() => {
      this.opening.delete(opening);
      this.wakeAll();
    });
  }

  /** With no email, as a place kept for one would let a slow account take every real connection. */
  private retestLimit(): void {
    if (this.open.size < this.connectionLimit || performance.now() < this.retestLimitAt) return;
    this.retestLimitAt = Infinity;
    this.connect().then(
      (session) => {
        this.connectionLimit = Infinity;
        this.release(session);
      },
      () => (this.retestLimitAt = performance.now() + RETEST_LIMIT_MS),
    );
  }

  private release(session: SmtpSession): void {
    if (!session.isOpen) return;
    this.open.giveBack(session);
    this.waiting.shift()?.();
  }

  private forget(session: SmtpSession): void {
    this.open.forget(session);
    this.wakeAll();
  }

  private wakeAll(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }

  private fail(reason: string): void {
    if (this.breaker.reason !== undefined) return;
    log.warn(`The relay ${this.name} is not taking mail: ${reason}`);
    this.probeLater(reason);
    this.wakeAll();
  }

  private probeLater(reason: string): void {
    this.probe = setTimeout(() => {
      this.connect().then(
        (session) => {
          this.breaker.reset();
          log.info(`The relay ${this.name} is back`);
          this.release(session);
        },
        (error: unknown) => this.probeLater(reasonOf(error)),
      );
    }, this.breaker.trip(reason)).unref();
  }
}
