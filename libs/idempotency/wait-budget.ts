import { setTimeout as sleep } from 'node:timers/promises';
import { unavailable } from '#platform/errors';

const MAX_WAIT_MS = 5000;

/** How long one request waits for others. It ends in 503, never 409: clients take a 4xx as final. */
export class WaitBudget {
  private deadline?: number;
  private pauseMs = 4;

  get hasWaited(): boolean {
    return this.deadline !== undefined;
  }

  async wait(): Promise<void> {
    this.deadline ??= performance.now() + MAX_WAIT_MS;
    if (performance.now() >= this.deadline) {
      throw unavailable(
        'An earlier request is still being processed. Retry with the same Idempotency-Key.',
      );
    }
    await sleep(this.pauseMs);
    this.pauseMs = Math.min(this.pauseMs * 2, 100);
  }
}
