import type { SmtpSession } from './smtp-session.js';

/**
 * Relays count errors against a connection. After ten, Postfix delays each reply by a second, and after
 * twenty it hangs up. This is three refused emails to one person each.
 */
const MAX_ERRORS_IN_A_ROW = 6;
/** How long the most that were open at once is remembered. */
const PEAK_MS = 600_000;

interface Idle {
  session: SmtpSession;
  since: number;
  isWorn: boolean;
}

/**
 * One relay's connections. One that is worn by refusals is closed, to be replaced. But a relay may allow only
 * so many new ones in a minute, so half of them are kept, worn or not, until others have been opened.
 */
export class OpenSessions {
  private readonly open = new Set<SmtpSession>();
  private readonly quitting = new Set<SmtpSession>();
  private idle: Idle[] = [];
  private peak = { count: 0, at: 0 };

  /** As the relay counts them. */
  get size(): number {
    return this.open.size;
  }

  get staying(): number {
    return this.open.size - this.quitting.size;
  }

  get mostAtOnce(): number {
    if (this.staying >= this.peak.count || performance.now() - this.peak.at > PEAK_MS)
      this.peak = { count: this.staying, at: performance.now() };
    return this.peak.count;
  }

  get fewestToKeep(): number {
    return Math.floor(this.mostAtOnce / 2);
  }

  get hasIdle(): boolean {
    return this.idle.length > 0;
  }

  add(session: SmtpSession): void {
    this.open.add(session);
    this.quitWorn();
  }

  forget(session: SmtpSession): void {
    this.open.delete(session);
    this.quitting.delete(session);
    this.idle = this.idle.filter((entry) => entry.session !== session);
    if (this.open.size === 0) this.peak = { count: 0, at: 0 };
  }

  /** The one used last, so that those which are not needed fall idle. */
  takeFresh(): SmtpSession | undefined {
    return this.takeAt(this.idle.findLastIndex(({ isWorn }) => !isWorn));
  }

  /** One that has met a refusal since its last message, and is not worn yet. */
  takeRefused(): SmtpSession | undefined {
    return this.takeAt(
      this.idle.findLastIndex(({ isWorn, session }) => !isWorn && session.errorsInARow > 0),
    );
  }

  /** The one that has rested longest, so that further errors are spread over them all. */
  takeWorn(): SmtpSession | undefined {
    return this.takeAt(this.idle.findIndex(({ isWorn }) => isWorn));
  }

  giveBack(session: SmtpSession): void {
    const isWorn = session.errorsInARow >= MAX_ERRORS_IN_A_ROW;
    this.idle.push({ session, since: performance.now(), isWorn });
    if (isWorn) this.quitWorn();
  }

  /** Has each idle one whose last transaction was refused replaced. */
  replaceRefused(): void {
    for (const entry of this.idle) entry.isWorn ||= entry.session.errorsInARow > 0;
    this.quitWorn();
  }

  quitIdleFor(ms: number): void {
    const now = performance.now();
    while (this.idle[0] && now - this.idle[0].since >= ms) this.quit(this.takeAt(0));
  }

  private quitWorn(): void {
    const { fewestToKeep } = this;
    for (let worn; this.staying > fewestToKeep && (worn = this.takeWorn());) this.quit(worn);
  }

  private quit(session?: SmtpSession): void {
    if (!session) return;
    this.quitting.add(session);
    session.quit();
  }

  private takeAt(index: number): SmtpSession | undefined {
    return index < 0 ? undefined : this.idle.splice(index, 1)[0]?.session;
  }
}
