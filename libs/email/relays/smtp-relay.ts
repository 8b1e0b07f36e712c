import { CircuitBreaker } from '#handover';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';
import type { Attempt, Outgoing, Relay } from './relay.js';
import type { SmtpAddress } from './relay-config.js';
import { SmtpSession } from './smtp-session.js';

const IDLE_MS = 30_000;
const AT_LIMIT_MS = 5000;
const MAX_PROBE_MS = 10_000;

/** A pool of connections that knows when the relay itself is the trouble, and when it is back. */
export class SmtpRelay implements Relay {
  readonly name: string;
  private readonly open = new Set<SmtpSession>();
  private readonly opening = new Set<Promise<unknown>>();
  private idle: { session: SmtpSession; since: number }[] = [];
  private readonly waiting: (() => void)[] = [];
  private atLimitUntil = 0;
  private fault?: string;
  private readonly breaker = new CircuitBreaker(MAX_PROBE_MS);
  private probe?: NodeJS.Timeout;
  private readonly reaper = setInterval(() => this.quitIdle(IDLE_MS), IDLE_MS / 2);

  constructor(private readonly address: SmtpAddress) {
    this.name = `${this.address.options.host}:${this.address.options.port}`;
  }

  trouble(): string | undefined {
    return this.fault;
  }

  async send(outgoing: Outgoing): Promise<Attempt> {
    const session = await this.acquire();
    if (typeof session === 'string') return { ending: 'unreachable', reply: session, refused: {} };
    const attempt = await session.send(outgoing);
    if (attempt.ending === 'unreachable') this.fail(attempt.reply);
    else this.breaker.reset();
    this.release(session);
    return attempt;
  }

  close(): void {
    clearTimeout(this.probe);
    clearInterval(this.reaper);
    this.quitIdle(0);
  }

  /** A session, or why there is none to be had. */
  private async acquire(): Promise<SmtpSession | string> {
    while (this.fault === undefined) {
      const session = this.idle.pop()?.session;
      if (session) return session;
      if (this.open.size > 0 && performance.now() < this.atLimitUntil) {
        await new Promise<void>((wake) => this.waiting.push(wake));
        continue;
      }
      try {
        return await this.connect();
      } catch (error) {
        await Promise.any(this.opening).catch(() => undefined);
        // With others open, the relay is up and only limits our connections: share those.
        if (this.open.size > 0) this.atLimitUntil = performance.now() + AT_LIMIT_MS;
        else this.fail(messageOf(error));
      }
    }
    return this.fault;
  }

  private async connect(): Promise<SmtpSession> {
    const opening = SmtpSession.open(this.address, (closed) => this.forget(closed)).then(
      (session) => {
        if (!session.isOpen) throw new Error('The relay closed the connection');
        this.open.add(session);
        return session;
      },
    );
    this.opening.add(opening);
    return opening.finally(() => this.opening.delete(opening));
  }

  private release(session: SmtpSession): void {
    if (!session.isOpen) return;
    this.idle.push({ session, since: performance.now() });
    this.waiting.shift()?.();
  }

  private forget(session: SmtpSession): void {
    this.open.delete(session);
    this.idle = this.idle.filter((entry) => entry.session !== session);
    this.wakeAll();
  }

  private wakeAll(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }

  private fail(reason: string): void {
    if (this.fault !== undefined) return;
    this.fault = `The relay at ${this.name} is not taking mail: ${reason}`;
    log.warn(this.fault);
    this.wakeAll();
    this.probeLater();
  }

  private probeLater(): void {
    const delayMs = this.breaker.trip(this.fault ?? '');
    this.probe = setTimeout(() => {
      this.connect().then(
        (session) => {
          this.fault = undefined;
          log.info(`The relay at ${this.name} is back`);
          this.release(session);
        },
        () => this.probeLater(),
      );
    }, delayMs).unref();
  }

  private quitIdle(olderThanMs: number): void {
    const cutoff = performance.now() - olderThanMs;
    const stale = this.idle.filter(({ since }) => since <= cutoff);
    this.idle = this.idle.filter(({ since }) => since > cutoff);
    for (const { session } of stale) session.quit();
  }
}
