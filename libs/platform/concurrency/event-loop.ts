import { setImmediate as nextPass, setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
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
/**
 * A letter takes over a hundred round trips, each a pass. So while another lane has work in hand, one
 * that has worked this long rests for a part of that time, which holds many such passes.
 */
const BUSY_MS = SLICE_MS / 2;
const REST_PER_BUSY_MS = 1 / 2;

interface Slice {
  /** From each of the lane's steps until another lane asked, which includes what the steps set going. */
  spentMs: number;
  /** Of that, what the steps themselves took. */
  workedMs: number;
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

const workInHand = new Map<string, number>();

/** Counts a caller's requests or messages as they begin and end. */
export function countWork(caller: string, change: number): void {
  const count = (workInHand.get(caller) ?? 0) + change;
  if (count > 0) workInHand.set(caller, count);
  else workInHand.delete(caller);
}

function hasNeighbours(lane: string): boolean {
  for (const caller of workInHand.keys()) if (laneOf(caller) !== lane) return true;
  return false;
}

const crowding = new LRUCache<string, true>({ max: 1000, ttl: 2000 });

/** Whether the caller has lately had more steps than its slice holds, while another had work in hand. */
export const isCrowding = (caller: string) => crowding.has(laneOf(caller));

let running: Slice | undefined;
let runningSince = 0;

/** Charges the time so far to the slice that was running. By the clock alone, one lane would use up all others'. */
function switchTo(slice: Slice | undefined): number {
  const now = performance.now();
  if (running) running.spentMs += now - runningSince;
  running = slice;
  return (runningSince = now);
}

/** Node runs a tick only once no promise callback is left, so by then a resumed step has been run. */
const promisesSettled = () =>
  new Promise((resolve) => {
    process.nextTick(resolve);
  });

/**
 * Runs a step of synchronous work: at once, or in a later pass of the event loop if the lane has used
 * its slice of this one, over however many requests. It takes the step, and is not simply awaited
 * before it, because a thousand requests could all pass that check before the first began to work.
 * Of a caller's waiting steps, those of the lowest rank go first.
 */
export function runInTurn<T>(caller: string, step: () => T | Promise<T>, rank = 0): T | Promise<T> {
  const lane = laneOf(caller);
  const slice = slices.get(lane) ?? openSlice(lane);
  const now = switchTo(slice);
  if (slice.spentMs >= SLICE_MS)
    return new Promise<void>((resolve) => slice.waiting.push(caller, resolve, rank)).then(step);
  // A step may run others of its lane, whose time is part of its own.
  const { workedMs } = slice;
  try {
    return step();
  } finally {
    slice.workedMs = workedMs + performance.now() - now;
  }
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

function openSlice(lane: string): Slice {
  const slice = { spentMs: 0, workedMs: 0, waiting: new FairQueue<() => void>() };
  slices.set(lane, slice);
  void serve(lane, slice);
  return slice;
}

function restAfter(lane: string, slice: Slice): number {
  const isBusy = slice.workedMs >= BUSY_MS && hasNeighbours(lane);
  if (isBusy && slice.workedMs >= SLICE_MS && slice.waiting.size > 0) crowding.set(lane, true);
  return Math.max(
    slice.spentMs > LONG_PASS_MS ? slice.spentMs * REST_PER_MS : 0,
    isBusy ? slice.workedMs * REST_PER_BUSY_MS : 0,
  );
}

async function serve(lane: string, slice: Slice): Promise<void> {
  // A slice can run out on work that no lane claims, and that is no reason to make this one wait longer.
  let worked = 0;
  for (;;) {
    const seen = countConnections();
    await nextPass();
    switchTo(undefined);
    const restMs = restAfter(lane, slice);
    if (restMs > 0) await sleep(restMs);
    if (slice.waiting.size === 0) break;
    if (worked >= SLICE_MS && seen < countConnections()) {
      await letConnectionsIn();
      worked = 0;
    }
    const startedAt = switchTo(slice);
    slice.spentMs = 0;
    do {
      slice.waiting.shift()?.();
      await promisesSettled();
    } while (slice.waiting.size > 0 && performance.now() - startedAt < SLICE_MS);
    slice.spentMs = slice.workedMs = switchTo(undefined) - startedAt;
    worked += slice.workedMs;
  }
  slices.delete(lane);
}
