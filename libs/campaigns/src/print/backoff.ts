const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 30_000;

/** For one batch: waiting as long again each time doubles the delay. */
export const askAgainAfter = (waitedMs: number) => Math.min(Math.max(waitedMs, 0), MAX_DELAY_MS);

/** Backs off for the whole carrier, so that a thousand batches do not each find out that it is down. */
export class Backoff {
  private delayMs = 0;
  private until = 0;
  private reason?: string;

  get trouble(): string | undefined {
    return performance.now() < this.until ? this.reason : undefined;
  }

  /** Gives the time to wait. Batches that fail together count as one setback. */
  setBack(reason: string): number {
    if (this.trouble === undefined) {
      this.delayMs = Math.min(2 * this.delayMs || FIRST_DELAY_MS, MAX_DELAY_MS);
      this.until = performance.now() + this.delayMs;
    }
    this.reason = reason;
    return this.delayMs;
  }

  reset(): void {
    this.delayMs = this.until = 0;
  }
}
