import { setTimeout as sleep } from 'node:timers/promises';
import { FairQueue } from '#platform/concurrency';
import { log } from '#platform/logging';
import type { Pacer } from './pacer.js';
import { avoids, Places, SLOW_MS, type Parties, type Place } from './places.js';

const SWEEP_MS = 200;
const PACER_RETRY_MS = 500;
/** Credit that is saved for longer would let a burst through. */
const CREDIT_LIFE_MS = 20;
/** The relay is kept waiting for the final dot meanwhile, and would time the connection out. */
const MAX_WAIT_TO_MARK_MS = 30_000;

export interface Waiter extends Parties {
  /** Within an account, the lowest goes first. */
  rank: number;
  recipients: number;
  /** True when it should wait here no longer. It is polled. */
  shouldLeave: () => boolean;
}

interface Waiting extends Waiter {
  since: number;
  answer: (place: Place | undefined) => void;
}

interface WaitingToMark {
  shouldLeave: () => boolean;
  answer: (mayMark: boolean) => void;
}

/**
 * Gives out places, such as one relay's connections, at a pace. Who goes next is decided only when a send may
 * start, so an urgent email overtakes all that are waiting, however slow the pace. The account that holds the
 * fewest places goes first, and equals take turns. A pace is shared by recipients, not by emails.
 */
export class SendQueue {
  private readonly places: Places;
  /** By account, in the order of their turns. None is empty. */
  private readonly lines = new Map<string, FairQueue<Waiting>>();
  private readonly waitingToMark = new Map<Place, WaitingToMark>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS);
  private isWaitingForPace = false;
  /** Recipients that the pacer has allowed. Below 0 when a larger email came to the front meanwhile. */
  private credit = 0;
  private creditedAt = 0;
  private pacedRecipients = 0;
  /** By account: after an email to many, it gives way until that count of recipients is reached. */
  private readonly givesWayUntil = new Map<string, number>();

  constructor(
    places: () => number,
    private readonly pacer?: Pacer,
  ) {
    this.places = new Places(places);
  }

  /** Gives a place, which the waiter must `release`, or nothing when it chose to leave. */
  enter({ accountId, to, rank, recipients, shouldLeave }: Waiter): Promise<Place | undefined> {
    return new Promise((answer) => {
      const line = this.lines.get(accountId) ?? new FairQueue();
      this.lines.set(accountId, line);
      const since = performance.now();
      line.push(accountId, { accountId, to, rank, recipients, shouldLeave, since, answer }, rank);
      this.advance();
    });
  }

  /**
   * True once the place can no longer be taken back. False when the send must be given up. Where there
   * is only one account, there is nobody to keep the last place for.
   */
  beforeMark(
    place: Place,
    shouldLeave: () => boolean,
    isOnlyAccount = false,
  ): Promise<boolean> | boolean {
    if (place.state === 'taken_back') return false;
    if (isOnlyAccount || this.places.mayMark(place)) {
      place.state = 'marked';
      return true;
    }
    place.state = 'waiting_to_mark';
    const until = performance.now() + MAX_WAIT_TO_MARK_MS;
    return new Promise((answer) => {
      this.waitingToMark.set(place, {
        shouldLeave: () => shouldLeave() || performance.now() > until,
        answer,
      });
    });
  }

  release(place: Place): void {
    this.places.release(place);
    this.answerWaitingToMark();
    this.advance();
  }

  close(): void {
    clearInterval(this.sweeper);
  }

  private advance(): void {
    if (this.isWaitingForPace) return;
    if (!this.pacer?.isPacing) {
      this.admit(Infinity);
      return;
    }
    if (performance.now() - this.creditedAt > CREDIT_LIFE_MS)
      this.credit = Math.min(this.credit, 0);
    this.credit = this.admit(this.credit);
    const next = this.frontThatStays();
    if (next) void this.waitForCredit(this.pacer, next.recipients - this.credit);
  }

  private async waitForCredit(pacer: Pacer, least: number): Promise<void> {
    this.isWaitingForPace = true;
    try {
      const waiting = [...this.lines.values()].reduce((sum, { size }) => sum + size, 0);
      this.credit += await pacer.waitFor(least, waiting);
      this.creditedAt = performance.now();
    } catch (err) {
      log.debug({ err }, 'could not book a time to send');
      await sleep(PACER_RETRY_MS);
    }
    this.isWaitingForPace = false;
    this.advance();
  }

  /** Gives what is left of `recipients`. */
  private admit(recipients: number): number {
    for (let next; recipients > 0 && (next = this.frontThatStays());) {
      this.takeOut(next);
      recipients -= next.recipients;
      if (this.pacer?.isPacing) this.countPaced(next);
      next.answer(this.places.take(next, performance.now()));
    }
    return recipients;
  }

  private frontThatStays(): Waiting | undefined {
    for (;;) {
      const next = this.front();
      if (!next?.shouldLeave()) return next;
      this.takeOut(next);
      next.answer(undefined);
    }
  }

  /** Who would get a place now. */
  private front(): Waiting | undefined {
    const { places } = this;
    if (places.free === 0) return undefined;
    let best: { waiting: Waiting; lead: number; held: number } | undefined;
    for (const [accountId, line] of this.lines) {
      const [lead, held] = [this.leadOf(accountId), places.of(accountId)];
      if ((best && (best.lead - lead || best.held - held) <= 0) || places.isCapped(accountId))
        continue;
      const domain = places.domainKeptFromLast(accountId);
      const waiting = domain === undefined ? line.peek() : [...line].find(avoids(domain));
      if (!waiting) continue;
      if (lead === 0 && held === 0) return waiting;
      best = { waiting, lead, held };
    }
    return best?.waiting;
  }

  private countPaced({ accountId, recipients }: Waiting): void {
    // The pace keeps room for an email's further recipients on both sides of it.
    const further = 2 * (recipients - 1);
    this.pacedRecipients += 1 + further;
    this.givesWayUntil.set(accountId, this.pacedRecipients + further);
  }

  /** How many recipients of other accounts may still go before this one's next email. */
  private leadOf(accountId: string): number {
    if (!this.pacer?.isPacing) return 0;
    return Math.max((this.givesWayUntil.get(accountId) ?? 0) - this.pacedRecipients, 0);
  }

  private takeOut(waiting: Waiting): void {
    const line = this.lines.get(waiting.accountId) as FairQueue<Waiting>;
    if (line.peek() === waiting) line.shift();
    else line.remove((other) => other === waiting);
    // A map keeps insertion order, so putting the line back moves it to the end.
    this.lines.delete(waiting.accountId);
    if (line.size > 0) this.lines.set(waiting.accountId, line);
  }

  private sweep(): void {
    for (const [accountId, line] of this.lines) {
      for (const { answer } of line.remove(({ shouldLeave }) => shouldLeave())) answer(undefined);
      if (line.size === 0) this.lines.delete(accountId);
    }
    for (const [accountId] of this.givesWayUntil) {
      if (this.leadOf(accountId) === 0) this.givesWayUntil.delete(accountId);
    }
    const now = performance.now();
    if (this.places.free === 0) this.places.takeBackFor(this.waitingSince(now - SLOW_MS), now);
    for (const [place, { shouldLeave }] of this.waitingToMark) {
      if (shouldLeave()) place.state = 'taken_back';
    }
    this.answerWaitingToMark();
    this.places.endOldCaps(now);
    this.advance();
  }

  private *waitingSince(time: number): Iterable<Waiting> {
    for (const line of this.lines.values()) {
      for (const waiting of line) if (waiting.since < time) yield waiting;
    }
  }

  private answerWaitingToMark(): void {
    for (const [place, { answer }] of this.waitingToMark) {
      if (place.state !== 'taken_back' && this.places.mayMark(place)) place.state = 'marked';
      if (place.state === 'waiting_to_mark') continue;
      this.waitingToMark.delete(place);
      answer(place.state === 'marked');
    }
  }
}
