import { setTimeout as sleep } from 'node:timers/promises';
import { FairQueue } from '#platform/concurrency';
import { log } from '#platform/logging';
import type { Pacer } from './pacer.js';

const SWEEP_MS = 200;
const PACER_RETRY_MS = 500;
/** Credit that is saved for longer would let a burst through. */
const CREDIT_LIFE_MS = 20;

export interface Waiter {
  accountId: string;
  /** Within an account, the lowest goes first. */
  rank: number;
  recipients: number;
  /** True when it should wait here no longer. It is polled. */
  shouldLeave: () => boolean;
}

interface Waiting {
  waiter: Waiter;
  answer: (admitted: boolean) => void;
}

/**
 * Gives out places, such as one relay's connections, at a pace. Who goes next is decided only when a send may
 * start, so an urgent email overtakes all that are waiting, however slow the pace.
 */
export class SendQueue {
  private readonly waiting = new FairQueue<Waiting>();
  private readonly sweeper = setInterval(() => this.dismissLeavers(), SWEEP_MS);
  private isWaitingForPace = false;
  /** Recipients that the pacer has allowed. Below 0 when a larger email came to the front meanwhile. */
  private credit = 0;
  private creditedAt = 0;

  constructor(
    private free: number,
    private readonly pacer?: Pacer,
  ) {}

  /** True when the waiter has a place, which it must `release`; false when it chose to leave. */
  enter(waiter: Waiter): Promise<boolean> {
    return new Promise((answer) => {
      this.waiting.push(waiter.accountId, { waiter, answer }, waiter.rank);
      this.advance();
    });
  }

  release(): void {
    this.free++;
    this.advance();
  }

  close(): void {
    clearInterval(this.sweeper);
  }

  private advance(): void {
    if (this.isWaitingForPace || this.free === 0 || this.waiting.size === 0) return;
    if (!this.pacer?.isPacing) {
      this.admit(Infinity);
      return;
    }
    if (performance.now() - this.creditedAt > CREDIT_LIFE_MS)
      this.credit = Math.min(this.credit, 0);
    this.credit = this.admit(this.credit);
    if (this.free > 0 && this.waiting.size > 0) void this.waitForCredit(this.pacer);
  }

  private async waitForCredit(pacer: Pacer): Promise<void> {
    this.isWaitingForPace = true;
    try {
      const least = (this.waiting.peek()?.waiter.recipients ?? 1) - this.credit;
      this.credit += await pacer.waitFor(least, this.waiting.size);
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
    for (let next; this.free > 0 && recipients > 0 && (next = this.waiting.shift());) {
      const stays = !next.waiter.shouldLeave();
      if (stays) {
        this.free--;
        recipients -= next.waiter.recipients;
      }
      next.answer(stays);
    }
    return recipients;
  }

  private dismissLeavers(): void {
    for (const { answer } of this.waiting.remove(({ waiter }) => waiter.shouldLeave()))
      answer(false);
  }
}
