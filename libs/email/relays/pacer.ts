import { setTimeout as sleep } from 'node:timers/promises';
import type { Sql } from '#platform/database';
import { LearnedRate } from './learned-rate.js';
import { reserveSlot, shareLesson, type Pace } from './sql/pace.js';

/** Sends reach a relay a little unevenly, and at exactly its rate it would refuse every so often. */
const HEADROOM = 0.98;
/** At a high rate, one booking covers this much time's worth of recipients. */
const GROUP_SECONDS = 0.02;

const pause = (ms: number) => (ms > 0 ? sleep(ms, undefined, { ref: false }) : undefined);

/** Spaces out one relay's sends over all workers, by its `rate` option and by what it has taught us. */
export class Pacer {
  readonly learned = new LearnedRate();

  constructor(
    private readonly db: Sql,
    private readonly relay: string,
    private readonly rate = Infinity,
  ) {}

  /** While this is false, a send needs no booking and costs Postgres nothing. */
  get isPacing(): boolean {
    return this.learned.hasLesson || this.perSecond < Infinity;
  }

  /** Resolves when some recipients may go, and says how many: `least`, or at a high rate up to `most`. */
  async waitFor(least: number, most: number): Promise<number> {
    await pause(this.learned.pauseLeftMs(performance.now()));
    const lesson = this.learned.takeLesson();
    if (lesson) this.adopt(await shareLesson(this.db, this.relay, lesson));

    const { perSecond } = this;
    if (perSecond === Infinity) return Infinity;
    const recipients = Math.max(least, Math.min(most, Math.floor(perSecond * GROUP_SECONDS)));
    const pace = await reserveSlot(this.db, this.relay, recipients, perSecond);
    this.adopt(pace);
    await pause(pace.waitMs);
    return recipients;
  }

  private get perSecond(): number {
    return Math.min(this.rate * HEADROOM, this.learned.perSecond(performance.now()));
  }

  private adopt(pace: Pace): void {
    // A lesson that came while Postgres was answering is the newer one.
    if (!this.learned.hasLesson) this.learned.adopt(pace, performance.now() - pace.lessonAgeMs);
  }
}
