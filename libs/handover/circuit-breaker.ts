/**
 * Backs off from a peer as a whole, so that a thousand messages do not each find out
 * that it is down. The wait doubles with each failure until something succeeds.
 */
export class CircuitBreaker {
  /** The last failure. It stays until `reset`, also once the wait is over. */
  reason?: string;
  private delayMs = 0;
  private until = 0;

  constructor(
    private readonly maxDelayMs: number,
    private readonly firstDelayMs = 500,
  ) {}

  get waitLeftMs(): number {
    return Math.max(this.until - performance.now(), 0);
  }

  get isWaiting(): boolean {
    return this.waitLeftMs > 0;
  }

  /** Gives the time to wait. Messages that fail during one wait count as one failure. */
  trip(reason: string): number {
    if (!this.isWaiting) {
      this.delayMs = Math.min(2 * this.delayMs || this.firstDelayMs, this.maxDelayMs);
      this.until = performance.now() + this.delayMs;
    }
    this.reason = reason;
    return this.delayMs;
  }

  reset(): void {
    this.reason = undefined;
    this.delayMs = this.until = 0;
  }
}
