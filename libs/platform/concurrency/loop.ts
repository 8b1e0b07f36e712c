import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';

/** Repeats a bounded step on a plain timer. Steps never overlap, and a failure is logged once. */
export class Loop {
  private stopped = false;
  private woken = false;
  private endSleep?: () => void;
  private finished?: Promise<void>;

  /** `runOnce` answers true when more work is waiting, to go again at once. */
  constructor(
    private readonly name: string,
    public everyMs: number,
    private readonly runOnce: () => Promise<unknown>,
  ) {}

  start(): this {
    this.finished = Promise.resolve().then(() => this.repeat());
    return this;
  }

  wake(): void {
    this.woken = true;
    this.endSleep?.();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.wake();
    await this.finished;
  }

  private async repeat(): Promise<void> {
    let lastFailure: string | undefined;
    while (!this.stopped) {
      this.woken = false;
      try {
        if ((await this.runOnce()) === true) this.wake();
        lastFailure = undefined;
      } catch (error) {
        if (messageOf(error) !== lastFailure) log.warn({ err: error }, `${this.name} failed`);
        lastFailure = messageOf(error);
      }
      await this.sleep();
    }
  }

  private sleep(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.woken ? 0 : this.everyMs);
      this.endSleep = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
