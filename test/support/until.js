import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `condition` gives something truthy, and returns it. A throw counts as "not yet". */
export async function until(condition, { timeout = 30_000, interval = 25 } = {}) {
  const deadline = Date.now() + timeout;
  const timedOut = new Error(`Still not true after ${timeout} ms: ${condition}`);
  do {
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      timedOut.cause = error;
    }
    await sleep(interval);
  } while (Date.now() < deadline);
  throw timedOut;
}
