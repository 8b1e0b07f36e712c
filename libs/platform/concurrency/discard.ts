import type { Readable } from 'node:stream';
import { liveAccountOf } from '#platform/ids';
import { MB } from '#platform/units';
import { FairQueue } from './fair-queue.js';

/** 100 MB a second for the whole process, which takes a small part of a core. */
const TICK_MS = 10;
const BYTES_PER_TICK = MB;
/** How much a socket may bring in one read. A reader that goes on is taken to bring that much. */
const READ_BYTES = MB / 16;

const discarded = new WeakSet<Readable>();
const waiting = new FairQueue<() => void>();
let room = BYTES_PER_TICK;
let timer: NodeJS.Timeout | undefined;

function tick(): void {
  room = BYTES_PER_TICK;
  timer = waiting.size > 0 ? setTimeout(tick, TICK_MS) : undefined;
  for (let expected = 0; expected < room && waiting.size > 0; expected += READ_BYTES) {
    waiting.shift()?.();
  }
}

/**
 * Counts input that was read only to be dropped. If it gives a promise, read no more until that resolves.
 * At full speed, a few hundred such clients would fill the event loop.
 */
export function countDiscarded(lane: string, bytes: number): Promise<void> | undefined {
  timer ??= setTimeout(tick, TICK_MS);
  if ((room -= bytes) > 0) return undefined;
  return new Promise((resolve) => waiting.push(liveAccountOf(lane), resolve));
}

/** Reads the rest of an input that nobody wants: many clients read no answer until they have sent everything. */
export function discard(input: Readable, lane: string): void {
  if (discarded.has(input)) return;
  discarded.add(input);
  const drop = ({ length }: Buffer) => {
    const turn = countDiscarded(lane, length);
    if (!turn) return;
    input.pause();
    void turn.then(() => input.resume());
  };
  input.unpipe().on('data', drop).resume();
}
