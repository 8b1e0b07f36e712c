import { setTimeout as sleep } from 'node:timers/promises';
import { FairQueue } from '#platform/concurrency';
import { log } from '#platform/logging';
import type { Pacer } from './pacer.js';

const SWEEP_MS = 200;
const PACER_RETRY_MS = 500;

export interface Waiter {
  accountId: string;
  /** Within an account, the lowest goes first. */
  rank: number;
  recipients: number;
  /** True when it should wait here no longer. It is polled. */
  shouldLeave: () => boolean;
}

type Waiting = Waiter & { answer: (admitted: boolean) => void };

/**
 * Gives out places, such as one relay's connections, at a pace. Who goes next is decided only when a send may
 * start, so an urgent email overtakes all that are waiting, however slow the pace.
 */
export class SendQueue {
  private readonly waiting = new FairQueue<Waiting>();
  private readonly sweeper = setInterval(() => this.dismissLeavers(), SWEEP_MS);
  private isWaitingForPace = false;
  /** Recipients that went beyond what the pacer last allowed, when a larger email came to the front. */
  private debt = 0;

  constructor(
    private free: number,
    private readonly pacer?: Pacer,
  ) {}

  /** True when the waiter has a place, which it must `release`; false when it chose to leave. */
  enter(waiter: Waiter): Promise<boolean> {
    return new Promise((answer) => {
      this.waiting.push(waiter.accountId, { ...waiter, answer }, waiter.rank);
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
    if (this.pacer?.isPacing) void this.admitAtPace(this.pacer);
    else this.admit(Infinity);
  }

  private async admitAtPace(pacer: Pacer): Promise<void> {
    this.isWaitingForPace = true;
    try {
      const least = this.debt + (this.waiting.peek()?.recipients ?? 1);
      const allowed = await pacer.waitFor(least, Math.min(this.free, this.waiting.size));
      this.debt = Math.max(-this.admit(allowed - this.debt), 0);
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
      const stays = !next.shouldLeave();
      if (stays) {
        this.free--;
        recipients -= next.recipients;
      }
      next.answer(stays);
    }
    return recipients;
  }

  private dismissLeavers(): void {
    for (const { answer } of this.waiting.remove((waiter) => waiter.shouldLeave())) answer(false);
  }
}
