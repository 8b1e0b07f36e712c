import type { Readable } from 'node:stream';
import { reply } from './replies.js';

/** Small messages are exempt from the budget, so that uploads never block a sign-in code. */
const SMALL_BYTES = 128 * 1024;

/** Reads messages into memory, within a limit for each and a budget for all of them together. */
export class Intake {
  private held = 0;

  constructor(
    private readonly limit: number,
    private readonly budget: number,
  ) {}

  /** SMTP cannot answer before the last byte, so a refused message is still read, and dropped. */
  async hold<T>(stream: Readable, use: (message: Buffer) => Promise<T>): Promise<T> {
    let chunks: Buffer[] | undefined = [];
    let size = 0;
    let charged = 0;
    try {
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        size += chunk.length;
        const others = this.held - charged;
        if (size > this.limit || (size > SMALL_BYTES && others + size > this.budget)) {
          chunks = undefined;
        }
        chunks?.push(chunk);
        charged = chunks ? size : 0;
        this.held = others + charged;
      }
      if (size > this.limit) throw reply(552, `The message is larger than ${this.limit} bytes`);
      if (!chunks) throw reply(452, 'The server is overloaded. Retry shortly.');
      return await use(Buffer.concat(chunks.splice(0)));
    } finally {
      this.held -= charged;
    }
  }
}
