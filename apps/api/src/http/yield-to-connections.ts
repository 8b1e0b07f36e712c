import { pipeline, Transform, type Readable } from 'node:stream';
import { afterNewConnections } from '#platform/concurrency';

/**
 * The same bytes, held back while new connections are being accepted. Each pass of the event
 * loop takes only a few, and a few dozen answers that each write a piece would make every pass a long one.
 */
export function yieldingToConnections(answer: Readable): Readable {
  const held = new Transform({
    transform(piece: Buffer, _encoding, pass) {
      const accepting = afterNewConnections();
      if (accepting) void accepting.then(() => pass(null, piece));
      else pass(null, piece);
    },
  });
  // A failure of either stream destroys both, and Fastify hears of it from the one that it is given.
  return pipeline(answer, held, () => undefined);
}
