import type { Readable } from 'node:stream';
import { paceReading } from './read-pace.js';

const discarded = new WeakSet<Readable>();

/** Reads the rest of an input that nobody wants: many clients read no answer until they have sent everything. */
export function discard(input: Readable, lane: string): void {
  if (discarded.has(input)) return;
  discarded.add(input);
  const drop = ({ length }: Buffer) => {
    const turn = paceReading(lane, length);
    if (!turn) return;
    input.pause();
    void turn.then(() => input.resume());
  };
  input.unpipe().on('data', drop).resume();
}
