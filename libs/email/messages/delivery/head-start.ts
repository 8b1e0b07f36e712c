/**
 * Lets those who have waited longest do work meanwhile, so that a relay's connection does not stand idle
 * during it. Nobody waits for a place here: whoever has had none by their turn does the work then.
 */
export class HeadStart {
  private readonly line = new Set<() => void>();

  /** A result keeps its place until its wait is over, so `free` bounds the memory that they take. */
  constructor(private free: number) {}

  /** Gives what was waited for, and the work if it has begun. */
  async during<Turn, Result>(wait: Promise<Turn>, work: () => Promise<Result>) {
    let working: Promise<Result> | undefined;
    const begin = () => {
      this.free--;
      working = work();
      void Promise.allSettled([wait, working]).then(() => {
        this.free++;
        this.advance();
      });
    };
    this.line.add(begin);
    this.advance();
    const turn = await wait.finally(() => this.line.delete(begin));
    return { turn, working };
  }

  private advance(): void {
    for (const begin of this.line) {
      if (this.free === 0) return;
      this.line.delete(begin);
      begin();
    }
  }
}
