/** Runs a fixed number of tasks at once. Lanes take turns, so a long queue in one delays no other. */
export class FairSemaphore {
  private readonly queues = new Map<string, (() => void)[]>();

  constructor(private free: number) {}

  async take<T>(lane: string, work: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((admit) => this.enqueue(lane, admit));
    try {
      return await work();
    } finally {
      this.admitNext();
    }
  }

  private enqueue(lane: string, admit: () => void): void {
    const queue = this.queues.get(lane);
    if (queue) queue.push(admit);
    else this.queues.set(lane, [admit]);
  }

  private admitNext(): void {
    const next = this.queues.entries().next();
    if (next.done) {
      this.free++;
      return;
    }
    // A map keeps insertion order, so putting the lane back moves it to the end.
    const [lane, queue] = next.value;
    this.queues.delete(lane);
    queue.shift()?.();
    if (queue.length > 0) this.queues.set(lane, queue);
  }
}
