import { LRUCache } from 'lru-cache';
import type { Sql } from '#platform/database';
import type { Sender } from './holds.js';
import { FORGET_MS, LearnedRate, RecentCounts } from './learned-rate.js';
import { pause, waitForSlot, type Pacer } from './pacer.js';
import { wordingOf } from './replies.js';
import { shareLesson, type Pace } from './sql/pace.js';

/** Throttling that lets none of a sender's mail through for this long is not about speed. */
const MAX_THROTTLED_MS = 2500;
/** A relay may take an email to many at once, and then refuse all until that is paid off. So it is no sign of a hold. */
const DEBT_MS_PER_RECIPIENT = 200;
const MAX_DEBT_MS = 30_000;
/** Once so many accounts have been throttled, the limit is taken to be on all of them. */
const ACCOUNTS_FOR_ALL = 3;

/**
 * Answers one relay's throttling with a learned pace. It applies only to the accounts that have been
 * throttled, as a relay may limit one sender alone, and that must not slow anyone else.
 */
export class Throttling implements Pacer {
  private readonly name: string;
  private readonly rate = new LearnedRate((time) => this.acceptedSince(time));
  private readonly accounts = new LRUCache<string, true>({
    max: ACCOUNTS_FOR_ALL,
    ttl: FORGET_MS,
    ttlAutopurge: true,
  });
  private readonly acceptedOfAll = new RecentCounts();
  private readonly acceptedByAccount = new LRUCache<string, RecentCounts>({ max: 1000 });
  private readonly throttledSince = new LRUCache<string, number>({ max: 10_000, ttl: 60_000 });
  private lastWording?: string;
  private lastAccepted?: { accountId: string; at: number; recipients: number };

  constructor(
    private readonly db: Sql,
    relay: string,
  ) {
    // A pace of its own, beside that of the `rate` option.
    this.name = `${relay} learned`;
  }

  get isPacing(): boolean {
    return this.rate.hasLesson || this.rate.perSecond(performance.now()) < Infinity;
  }

  /** Infinity while no limit is known. */
  get perSecond(): number {
    return this.rate.perSecond(performance.now());
  }

  get isPausing(): boolean {
    return this.rate.pauseLeftMs(performance.now()) > 0;
  }

  appliesTo({ accountId }: Sender): boolean {
    const { size } = this.accounts;
    return size > 0 && (size === ACCOUNTS_FOR_ALL || this.accounts.has(accountId)) && this.isPacing;
  }

  get isOnSeveralAccounts(): boolean {
    return this.accounts.size > 1;
  }

  /** Whether slowing down is the answer that these words last got. */
  recognizes(reply: string): boolean {
    return this.lastWording === wordingOf(reply);
  }

  noteAccepted({ accountId, key }: Sender, startedAt: number, recipients: number): void {
    const ofAccount = this.acceptedByAccount.get(accountId) ?? new RecentCounts();
    this.acceptedByAccount.set(accountId, ofAccount);
    ofAccount.add(startedAt, recipients);
    this.acceptedOfAll.add(startedAt, recipients);
    this.throttledSince.delete(key);
    this.lastAccepted = { accountId, at: performance.now(), recipients };
  }

  /** False when slowing down has not helped, so the refusal is about something else. */
  slowDown({ accountId, key }: Sender, recipients: number, reply: string): boolean {
    const now = performance.now();
    const debt = this.debtAt(now);
    const since = debt ? now : (this.throttledSince.get(key) ?? now);
    this.throttledSince.set(key, since);
    if (now - since >= MAX_THROTTLED_MS) {
      this.lastWording = undefined;
      this.accounts.delete(accountId);
      if (this.accounts.size === 0) this.rate.forget(now);
      return false;
    }
    this.lastWording = wordingOf(reply);
    this.accounts.set(accountId, true);
    const atMost = debt && (1000 * debt.recipients) / (now - debt.at);
    this.rate.noteThrottled(now, recipients, atMost);
    return true;
  }

  async waitFor(least: number, most: number): Promise<number> {
    await pause(this.rate.pauseLeftMs(performance.now()));
    const lesson = this.rate.takeLesson();
    if (lesson) {
      this.adopt(await shareLesson(this.db, this.name, lesson));
      // Who is next, and with how many recipients, can change with the pace.
      return 0;
    }
    const perSecond = this.rate.perSecond(performance.now());
    if (perSecond === Infinity) return Infinity;
    return waitForSlot(this.db, this.name, { least, most, perSecond }, (pace) => this.adopt(pace));
  }

  /** The last email that the relay took, if it is a throttled account's and can explain the throttling. */
  private debtAt(now: number) {
    const last = this.lastAccepted;
    if (!last || !this.accounts.has(last.accountId)) return undefined;
    const debtMs = Math.min((last.recipients - 1) * DEBT_MS_PER_RECIPIENT, MAX_DEBT_MS);
    return now - last.at < debtMs ? last : undefined;
  }

  private adopt(pace: Pace): void {
    // A lesson that came while Postgres was answering is the newer one.
    if (!this.rate.hasLesson) this.rate.adopt(pace, performance.now() - pace.lessonAgeMs);
  }

  private acceptedSince(time: number): number {
    if (this.accounts.size === ACCOUNTS_FOR_ALL) return this.acceptedOfAll.since(time);
    let recipients = 0;
    for (const id of this.accounts.keys())
      recipients += this.acceptedByAccount.get(id)?.since(time) ?? 0;
    return recipients;
  }
}
