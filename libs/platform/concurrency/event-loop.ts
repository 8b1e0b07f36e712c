import { setImmediate as nextPass, setTimeout as sleep } from 'node:timers/promises';
import { liveAccountOf } from '#platform/ids';
import { FairQueue } from './fair-queue.js';
import { countConnections, letConnectionsIn } from './new-connections.js';

/** How long one lane may go on starting work in one pass of the event loop. */
const SLICE_MS = 10;
/**
 * A step cannot be interrupted, and another lane's request needs several passes. So a pass that took
 * longer than this is followed by a rest, in which those passes are short.
 */
const LONG_PASS_MS = 40;
const REST_PER_MS = 1 / 8;

interface Slice {
  startedAt: number;
  /** The callers that share the slice take turns in it. */
  waiting: FairQueue<() => void>;
}

const KEYLESS = 'keyless ';

/** The caller for those who have shown no key at this door. However many doors are busy, they share a slice. */
export const keylessAt = (door: string) => KEYLESS + door;

// With a lane each, an account and its test mode would fill each other's rests.
export const laneOf = (caller: string) =>
  caller.startsWith(KEYLESS) ? KEYLESS : liveAccountOf(caller);

const slices = new Map<string, Slice>();

const spentOf = ({ startedAt }: Slice) => performance.now() - startedAt;

/** Node runs a tick only once no promise callback is left, so by then a resumed step has been run. */
const promisesSettled = () =>
  new Promise((resolve) => {
    process.nextTick(resolve);
  });

/**
 * Runs a step of synchronous work: at once, or in a later pass of the event loop if the lane has used
 * its slice of this one, over however many requests. It takes the step, and is not simply awaited
 * before it, because a thousand requests could all pass that check before the first began to work.
 */
export function runInTurn<T>(caller: string, step: () => T | Promise<T>): T | Promise<T> {
  const lane = laneOf(caller);
  const slice = slices.get(lane);
  if (!slice) void serve(lane, { startedAt: performance.now(), waiting: new FairQueue() });
  if (!slice || spentOf(slice) < SLICE_MS) return step();
  return new Promise<void>((resolve) => slice.waiting.push(caller, resolve)).then(step);
}

/** For a list whose length, or whose items' size, is up to a client. Each item is a step. */
export async function mapInTurns<Item, Result>(
  lane: string,
  items: Iterable<Item>,
  step: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await runInTurn(lane, () => step(item)));
  return results;
}

export async function filterInTurns<Item>(
  lane: string,
  items: Item[],
  isWanted: (item: Item) => unknown,
): Promise<Item[]> {
  const verdicts = await mapInTurns(lane, items, isWanted);
  return items.filter((_, at) => verdicts[at]);
}

async function serve(lane: string, slice: Slice): Promise<void> {
  slices.set(lane, slice);
  // A slice also runs out while other lanes work, and that is no reason to make its lane wait longer.
  let worked = 0;
  for (;;) {
    const seen = countConnections();
    await nextPass();
    const spent = spentOf(slice);
    if (spent > LONG_PASS_MS) await sleep(spent * REST_PER_MS);
    if (slice.waiting.size === 0) break;
    if (worked >= SLICE_MS && seen < countConnections()) {
      await letConnectionsIn();
      worked = 0;
    }
    slice.startedAt = performance.now();
    do {
      slice.waiting.shift()?.();
      await promisesSettled();
    } while (slice.waiting.size > 0 && spentOf(slice) < SLICE_MS);
    worked += spentOf(slice);
  }
  slices.delete(lane);
}
