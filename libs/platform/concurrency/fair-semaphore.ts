import { FairQueue } from './fair-queue.js';

/** A fixed number of places, given to each waiting lane in turn so that a long line delays no other. */
export class FairSemaphore {
  private readonly waiting = new FairQueue<() => void>();

  constructor(private free: number) {}

  async take<T>(lane: string, work: () => Promise<T>, rank?: number): Promise<T> {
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
