import type { Readable } from 'node:stream';
import type { Hold, MemoryBudget } from '#platform/concurrency';
import { reply } from './replies.js';

const hasRoom = (hold: Hold, bytes: number) =>
  hold.grow(bytes)?.then(
    () => true,
    () => false,
  ) ?? true;

/** Reads messages into memory, within a limit for each and a budget for all of them together. */
export class Intake {
  constructor(
    private readonly limit: number,
    private readonly budget: MemoryBudget,
  ) {}

  /** SMTP cannot answer before the last byte, so a refused message is still read, and dropped. */
  async hold<T>(lane: string, stream: Readable, use: (message: Buffer) => Promise<T>): Promise<T> {
    const hold = this.budget.open(lane);
    const chunks: Buffer[] = [];
    let isKept = true;
    let size = 0;
    try {
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        size += chunk.length;
        isKept &&= size <= this.limit && (await hasRoom(hold, chunk.length));
        if (isKept) chunks.push(chunk);
        else {
          chunks.length = 0;
          hold.release();
        }
      }
      if (size > this.limit) throw reply(552, `The message is larger than ${this.limit} bytes`);
      if (!isKept) throw reply(452, 'The server is overloaded. Retry shortly.');
      return await use(Buffer.concat(chunks.splice(0)));
    } finally {
      hold.release();
    }
  }
}
