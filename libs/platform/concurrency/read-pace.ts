import { MB } from '#platform/units';
import { laneOf } from './event-loop.js';
import { FairQueue } from './fair-queue.js';
import { countConnections, letConnectionsIn } from './new-connections.js';

/** 100 MB a second for the whole process, which takes a small part of a core. */
const TICK_MS = 10;
const BYTES_PER_TICK = MB;

const waiting = new FairQueue<{ bytes: number; goOn: () => void }>();
let room = BYTES_PER_TICK;
let timer: NodeJS.Timeout | undefined;
let connectionsSeen = 0;

async function tick(): Promise<void> {
  if (connectionsSeen < countConnections()) await letConnectionsIn();
  connectionsSeen = countConnections();
  room = Math.min(room, 0) + BYTES_PER_TICK;
  for (let next; room > 0 && (next = waiting.shift());) {
    room -= next.bytes;
    next.goOn();
  }
  timer = room < BYTES_PER_TICK ? setTimeout(() => void tick(), TICK_MS) : undefined;
}

/**
 * Counts reading that no memory budget holds back, such as that of a refused body. At full speed a few
 * hundred clients would fill the event loop with it. If it gives a promise, read no more until that resolves.
 */
export function paceReading(caller: string, bytes: number): Promise<void> | undefined {
  timer ??= setTimeout(() => void tick(), TICK_MS);
  if (room <= 0) return new Promise((goOn) => waiting.push(laneOf(caller), { bytes, goOn }));
  room -= bytes;
  return undefined;
}
