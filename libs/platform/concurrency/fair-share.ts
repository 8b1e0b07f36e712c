import { unavailable } from '#platform/errors';

export const overloaded = () => unavailable('The server is overloaded. Retry shortly.');

interface ShareRules {
  size: number;
  /** What each lane may hold even when others have used up `size`. */
  guaranteed?: number;
  /** How long a lane waits for room before it gets a 503. */
  waitMs?: number;
}

interface Waiter {
  amount: number;
  admit: () => void;
}

/**
 * Shares something scarce among lanes, which are usually accounts. A lane may take more only while
 * it holds less than is still free. So one lane gets half, the next half of the rest, and a lane
 * that holds nothing finds room without anybody having to give up what they hold.
 */
export class FairShare {
  total = 0;
  private readonly held = new Map<string, number>();
  private readonly waiting = new Map<string, Set<Waiter>>();

  constructor(private readonly rules: ShareRules) {}

  heldBy(lane: string): number {
    return this.held.get(lane) ?? 0;
  }

  /** `extra` is added to the size, for what may pass when the rest has to wait. */
  hasRoom(lane: string, extra = 0): boolean {
    const { size, guaranteed = 0 } = this.rules;
    return this.heldBy(lane) < Math.max(guaranteed, size + extra - this.total);
  }

  /** Counts an amount, whether or not there is room for it. */
  add(lane: string, amount: number): void {
    const held = this.heldBy(lane) + amount;
    if (held > 0) this.held.set(lane, held);
    else this.held.delete(lane);
    this.total += amount;
  }

  /** Counts an amount once the lane has room. It gives a promise only if that takes waiting. */
  take(lane: string, amount = 1): Promise<void> | undefined {
    if (!this.hasRoom(lane)) return this.wait(lane, amount);
    this.add(lane, amount);
    return undefined;
  }

  giveBack(lane: string, amount = 1): void {
    this.add(lane, -amount);
    // A lane that is served moves to the end of the map, where this loop meets it again.
    for (const [next, line] of this.waiting) {
      const [waiter] = line;
      if (!waiter || !this.hasRoom(next)) continue;
      line.delete(waiter);
      this.waiting.delete(next);
      if (line.size > 0) this.waiting.set(next, line);
      this.add(next, waiter.amount);
      waiter.admit();
    }
  }

  /** Holds one place for as long as `work` runs. */
  async run<T>(lane: string, work: () => Promise<T>): Promise<T> {
    await this.take(lane);
    try {
      return await work();
    } finally {
      this.giveBack(lane);
    }
  }

  private wait(lane: string, amount: number): Promise<void> {
    const line = this.waiting.get(lane) ?? new Set();
    this.waiting.set(lane, line);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        line.delete(waiter);
        if (line.size === 0) this.waiting.delete(lane);
        reject(overloaded());
      }, this.rules.waitMs ?? 20_000);
      const admit = () => {
        clearTimeout(timer);
        resolve();
      };
      const waiter = { amount, admit };
      line.add(waiter);
    });
  }
}
