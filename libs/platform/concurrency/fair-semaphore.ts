import { FairQueue } from './fair-queue.js';

/**
 * A fixed number of places, given to each waiting lane in turn so that a long line delays no other.
 * With `perLane` below that number, no lane can take them all, so slow work delays no other either.
 */
export class FairSemaphore {
  private readonly waiting = new FairQueue<() => void>();
  /** The places that each busy lane may ask for. */
  private readonly shares = new Map<string, { places: FairSemaphore; users: number }>();

  constructor(
    private free: number,
    private readonly rules: { perLane?: number } = {},
  ) {}

  /** Whether work that the lane brought now would have to wait for a place. */
  isFull(lane: string): boolean {
    return this.free === 0 || (this.shares.get(lane)?.places.isFull(lane) ?? false);
  }

  take<T>(lane: string, work: () => Promise<T>, rank?: number): Promise<T> {
    const { perLane } = this.rules;
    if (perLane === undefined) return this.takeAny(lane, work, rank);
    const share = this.shares.get(lane) ?? { places: new FairSemaphore(perLane), users: 0 };
    this.shares.set(lane, share);
    share.users++;
    return share.places
      .take(lane, () => this.takeAny(lane, work, rank), rank)
      .finally(() => --share.users === 0 && this.shares.delete(lane));
  }

  private async takeAny<T>(lane: string, work: () => Promise<T>, rank?: number): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((admit) => this.waiting.push(lane, admit, rank));
    try {
      return await work();
    } finally {
      const admitNext = this.waiting.shift();
      if (admitNext) admitNext();
      else this.free++;
    }
  }
}
