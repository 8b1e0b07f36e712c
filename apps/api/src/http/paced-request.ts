import { IncomingMessage } from 'node:http';
import { keylessAt, paceReading } from '#platform/concurrency';
import { KB } from '#platform/units';

const SMALL_CHUNK_BYTES = KB;
/** What a small chunk counts as: parsing it costs far more than its few bytes. */
const BYTES_PER_CHUNK = 512;
const NO_ROUTE = { lane: keylessAt('no route') };

/**
 * A request that paces the reading which no memory budget holds back: a body that nobody wants, and one
 * that comes in small chunks. A client that streams JSON may make each token a chunk, which is thousands
 * in each read of the socket. Those are handed on as one.
 */
export class PacedRequest extends IncomingMessage {
  /** Whose turns the reading takes. */
  owner: { readonly lane: string } = NO_ROUTE;
  private isDiscarded = false;
  private held?: Buffer[];
  private unpaidBytes = 0;

  /** Reads the rest and keeps none of it: many clients read no answer until they have sent everything. */
  discardBody(): void {
    this.isDiscarded = true;
    this.held = undefined;
    this.unpipe().resume();
  }

  /** Node's parser calls this. Given false, it reads no more of the socket until this stream asks. */
  override push(chunk: Buffer | null): boolean {
    if (chunk === null) {
      if (this.held) super.push(Buffer.concat(this.held));
      this.held = undefined;
      return super.push(null);
    }
    if (!this.isDiscarded) {
      const isSmall = chunk.length <= SMALL_CHUNK_BYTES && 'transfer-encoding' in this.headers;
      if (!isSmall && !this.held) return super.push(chunk);
      (this.held ??= []).push(chunk);
    }
    if (this.unpaidBytes === 0) setImmediate(() => void this.payForRead());
    this.unpaidBytes += this.isDiscarded
      ? Math.max(chunk.length, BYTES_PER_CHUNK)
      : BYTES_PER_CHUNK;
    return false;
  }

  private async payForRead(): Promise<void> {
    this.held &&= [Buffer.concat(this.held)];
    const turn = paceReading(this.owner.lane, this.unpaidBytes);
    this.unpaidBytes = 0;
    if (turn && this.complete) {
      // At the end of a body Node reads on, so here it is the next request that waits.
      this.socket.pause();
      await turn;
      this.socket.resume();
    } else await turn;
    if (this.complete) return;
    // Even an empty piece makes the stream ask for more.
    const piece = Buffer.concat(this.held ?? []);
    this.held = undefined;
    super.push(piece);
  }
}

/** The server makes every request one of these, which Fastify's types do not know. */
export const pacedOf = ({ raw }: { raw: IncomingMessage }) => raw as PacedRequest;
