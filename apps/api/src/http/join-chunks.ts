import type { IncomingMessage } from 'node:http';
import { paceReading } from '#platform/concurrency';
import { KB } from '#platform/units';

const SMALL_CHUNK_BYTES = KB;
/** What a small chunk counts as: parsing it costs far more than its few bytes. */
const BYTES_PER_CHUNK = 512;

/**
 * A client that streams JSON may make each token a chunk of its own, which is thousands in each read
 * of the socket. This hands them on as one, and paces the reads. Call it before the body begins.
 */
export function joinSmallChunks(request: IncomingMessage, laneOf: () => string): void {
  if (!request.headers['transfer-encoding']) return;
  const push = request.push.bind(request);
  const held: Buffer[] = [];
  const handOn = () => held.length > 0 && push(Buffer.concat(held.splice(0)));
  const afterThisRead = async () => {
    const { length } = held;
    if (length === 0) return;
    held.push(Buffer.concat(held.splice(0)));
    await paceReading(laneOf(), length * BYTES_PER_CHUNK);
    handOn();
  };
  request.push = (chunk: Buffer | null) => {
    if (chunk === null) handOn();
    if (chunk === null || (held.length === 0 && chunk.length > SMALL_CHUNK_BYTES))
      return push(chunk);
    if (held.push(chunk) === 1) setImmediate(() => void afterThisRead());
    // Node then stops reading the socket, until the body's reader has had these and asks for more.
    return false;
  };
}
