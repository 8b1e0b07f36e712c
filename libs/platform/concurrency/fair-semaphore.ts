/** A fixed number of places, given to each waiting lane in turn so that a long line delays no other. */
export class FairSemaphore {
  private readonly lines = new Map<string, (() => void)[]>();

  constructor(private free: number) {}

  async take<T>(lane: string, work: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((admit) => this.join(lane, admit));
    try {
      return await work();
    } finally {
      this.passOn();
    }
  }

  private join(lane: string, admit: () => void): void {
    const line = this.lines.get(lane);
    if (line) line.push(admit);
    else this.lines.set(lane, [admit]);
  }

  private passOn(): void {
    const next = this.lines.entries().next();
    if (next.done) {
      this.free++;
      return;
    }
    // A map keeps insertion order, so putting the lane back moves it to the end.
    const [lane, line] = next.value;
    this.lines.delete(lane);
    line.shift()?.();
    if (line.length > 0) this.lines.set(lane, line);
  }
}
