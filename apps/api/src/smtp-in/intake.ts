import type { Readable } from 'node:stream';
import { paceReading, runInTurn, type Hold, type MemoryBudget } from '#platform/concurrency';
import { GatheredBytes } from '#platform/units';
import { LeastRate } from '../http/least-rate.js';
import { reply } from './replies.js';

const hasRoom = (hold: Hold, bytes: number) =>
  hold.grow(bytes)?.then(
    () => true,
    () => false,
  ) ?? true;

/** Reads messages into memory, within a limit for each and their lane's share of a budget. */
export class Intake {
  constructor(
    private readonly limit: number,
    private readonly budget: MemoryBudget,
    private readonly windowMs = LeastRate.WINDOW_MS,
  ) {}

  /** With `keptBytes`, `use` is given only the start of a longer message. */
  async hold<T>(
    lane: string,
    stream: Readable,
    use: (message: Buffer) => Promise<T>,
    keptBytes = Infinity,
  ): Promise<T> {
    const hold = this.budget.open(lane);
    try {
      return await use(await this.read(lane, stream, hold, keptBytes));
    } finally {
      hold.release();
    }
  }

  /** SMTP cannot answer before the last byte, so a refused message is still read, and dropped. */
  private async read(
    lane: string,
    stream: Readable,
    hold: Hold,
    keptBytes: number,
  ): Promise<Buffer> {
    const chunks = new GatheredBytes();
    const rate = new LeastRate(this.windowMs);
    let refusal: Error | undefined;
    let awaitsClient = true;
    let size = 0;
    const drop = (code: number, message: string) => {
      refusal = reply(code, message);
      chunks.clear();
      hold.release();
    };
    const watch = setInterval(() => {
      if (!awaitsClient) rate.restart();
      else if (!refusal && rate.isTooSlow(size)) drop(451, 'The message came too slowly');
    }, this.windowMs / 10);
    try {
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        const isKept = size < keptBytes;
        size += chunk.length;
        awaitsClient = false;
        if (size > this.limit && !refusal)
          drop(552, `The message is larger than ${this.limit} bytes`);
        if (refusal || !isKept) await paceReading(lane, chunk.length);
        else {
          chunks.push(chunk);
          if (!(await runInTurn(lane, () => hasRoom(hold, chunk.length))))
            drop(452, 'The server is overloaded. Retry shortly.');
        }
        awaitsClient = true;
      }
    } finally {
      clearInterval(watch);
    }
    if (refusal) throw refusal;
    return chunks.take();
  }
}
