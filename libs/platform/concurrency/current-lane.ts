import { AsyncLocalStorage } from 'node:async_hooks';

const lanes = new AsyncLocalStorage<string | undefined>();
let running = 0;

/** Whose work this is. The pool asks, so that no query has to name the account that waits for it. */
export const currentLane = () => lanes.getStore();

export async function runInLane<T>(lane: string, work: () => T | Promise<T>): Promise<T> {
  running++;
  try {
    return await lanes.run(lane, work);
  } finally {
    // Before Node 24, tracking slows every promise in the process, and a plain send has no lane.
    if (--running === 0) lanes.disable();
  }
}

/** For work that serves many lanes at once, and must not wait for the share of the one that began it. */
export const runOutsideLane = <T>(work: () => T): T =>
  currentLane() === undefined ? work() : lanes.run(undefined, work);
