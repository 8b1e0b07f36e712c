import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';

const MAX_REST_MS = 2000;

/** Repeats a bounded step on a plain timer. Steps never overlap, and a failure is logged once. */
export class Loop {
  private stopped = false;
  private woken = false;
  private endSleep?: () => void;
  private finished?: Promise<void>;

  /**
   * `runOnce` answers true when more work is waiting, to go again at once. With `restPerMs` it first rests
   * that many times as long as the step took: a backlog would otherwise keep a core of Postgres busy.
   */
  constructor(
    private readonly name: string,
    public everyMs: number,
    private readonly runOnce: () => Promise<unknown>,
    private readonly rules: { restPerMs?: number } = {},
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
      const startedAt = performance.now();
      let pauseMs;
      try {
        if ((await this.runOnce()) === true) {
          const { restPerMs = 0 } = this.rules;
          pauseMs = Math.min((performance.now() - startedAt) * restPerMs, MAX_REST_MS);
        }
        lastFailure = undefined;
      } catch (error) {
        if (messageOf(error) !== lastFailure) log.warn({ err: error }, `${this.name} failed`);
        lastFailure = messageOf(error);
      }
      await this.sleep(pauseMs);
    }
  }

  private sleep(ms = this.everyMs): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.woken ? 0 : ms);
      this.endSleep = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
