import { setTimeout as sleep } from 'node:timers/promises';
import type { Sql } from '#platform/database';
import { reserveSlot, type Pace } from './sql/pace.js';

/** At a high rate, one booking covers this much time's worth of recipients. */
const GROUP_SECONDS = 0.02;
/** Sends reach a relay a little unevenly, and at exactly its rate it would refuse every so often. */
const HEADROOM = 0.98;

/** Spaces out sends over all workers. */
export interface Pacer {
  /** While this is false, a send needs no booking and costs Postgres nothing. */
  readonly isPacing: boolean;
  /** Resolves when some recipients may go, and says how many: `least`, or at a high rate up to `most`. 0 means ask again. */
  waitFor(least: number, most: number): Promise<number>;
}

export const pause = (ms: number) => (ms > 0 ? sleep(ms, undefined, { ref: false }) : undefined);

/** Books the next slot of the pace with this name, and waits for it. */
export async function waitForSlot(
  db: Sql,
  name: string,
  { least, most, perSecond }: { least: number; most: number; perSecond: number },
  onBooked?: (pace: Pace) => void,
): Promise<number> {
  const recipients = Math.max(least, Math.min(most, Math.floor(perSecond * GROUP_SECONDS)));
  const pace = await reserveSlot(db, name, recipients, perSecond);
  onBooked?.(pace);
  await pause(pace.waitMs);
  return recipients;
}

/** Keeps to a relay's `rate` option. */
export const fixedPacer = (db: Sql, relay: string, rate: number): Pacer => ({
  isPacing: true,
  waitFor: (least, most) => waitForSlot(db, relay, { least, most, perSecond: rate * HEADROOM }),
});
