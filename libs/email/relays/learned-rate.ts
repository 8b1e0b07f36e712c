const SECOND_MS = 1000;
const BUCKET_MS = 100;
/** With no throttling for this long, the limit is taken to be gone. */
export const FORGET_MS = 120_000;
/** The time in which the rate doubles: soon after a guess, and late once throttling has recurred. */
const DOUBLING_MS = { guessed: 5000, confirmed: 30_000 };

/** What a throttling showed, in recipients a second. A rate of 0 means that no limit is known. */
export interface Lesson {
  rate: number;
  isConfirmed: boolean;
}

const NO_LIMIT: Lesson = { rate: 0, isConfirmed: true };

/** Counts of the last few seconds, by the tenth of a second. */
export class RecentCounts {
  private readonly buckets = new Map<number, number>();

  add(at: number, count: number): void {
    const bucket = Math.floor(at / BUCKET_MS);
    this.buckets.set(bucket, (this.buckets.get(bucket) ?? 0) + count);
    const [oldest = 0] = this.buckets.keys();
    if (this.buckets.size > 30) this.buckets.delete(oldest);
  }

  since(time: number): number {
    let sum = 0;
    for (const [bucket, count] of this.buckets) if (bucket * BUCKET_MS >= time) sum += count;
    return sum;
  }
}

/**
 * A relay's rate, learned from its throttling. The first guess is what got through in the second
 * before. Each later throttling lowers the rate, and between them it creeps up, slowly at first, to
 * find out whether the limit has been raised. Workers share each lesson through Postgres.
 */
export class LearnedRate {
  private readonly throttled = new RecentCounts();
  private known = { ...NO_LIMIT, at: -Infinity };
  private unshared?: Lesson;
  /** Refusals come sooner than acceptances, so a guess waits a second before it counts. */
  private guessAt?: number;

  /** `acceptedSince` counts the recipients of accepted sends that began since then. */
  constructor(private readonly acceptedSince: (time: number) => number) {}

  get hasLesson(): boolean {
    return this.unshared !== undefined || this.guessAt !== undefined;
  }

  /** `atMost` is for when the throttling shows that the rate can be no higher. */
  noteThrottled(now: number, recipients: number, atMost = Infinity): void {
    const rate = this.perSecond(now);
    if (rate === Infinity) this.guessAt ??= now + SECOND_MS;
    else if (now - this.known.at >= SECOND_MS) {
      const accepted = this.acceptedSince(now - SECOND_MS);
      const share = accepted / (accepted + this.throttled.since(now - SECOND_MS)) || 0.95;
      const lower = rate * Math.min(Math.max(share, 0.5), 0.95);
      this.unshared = { rate: Math.min(lower, atMost), isConfirmed: true };
      this.adopt(this.unshared, now);
    }
    this.throttled.add(now, recipients);
  }

  /** For when the refusals turn out not to be about speed. */
  forget(now: number): void {
    this.guessAt = undefined;
    this.unshared = NO_LIMIT;
    this.adopt(NO_LIMIT, now);
  }

  pauseLeftMs(now: number): number {
    return Math.max((this.guessAt ?? 0) - now, 0);
  }

  /** What the other workers should hear, once. Ask only when the pause is over. */
  takeLesson(): Lesson | undefined {
    const { guessAt, unshared } = this;
    this.guessAt = this.unshared = undefined;
    if (guessAt === undefined) return unshared;
    return { rate: 0.97 * this.acceptedSince(guessAt - 2 * SECOND_MS), isConfirmed: false };
  }

  adopt({ rate, isConfirmed }: Lesson, at: number): void {
    this.known = { rate, isConfirmed, at };
  }

  /** Infinity while no limit is known. */
  perSecond(now: number): number {
    const { rate, isConfirmed, at } = this.known;
    if (rate === 0 || now - at > FORGET_MS) return Infinity;
    return rate * (1 + ((now - at) / DOUBLING_MS[isConfirmed ? 'confirmed' : 'guessed']) ** 3);
  }
}
