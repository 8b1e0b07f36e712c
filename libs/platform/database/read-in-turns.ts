import type { Socket } from 'node:net';
import type { Client } from 'pg';
import { runInTurn } from '#platform/concurrency';
import { KB } from '#platform/units';

const BYTES_PER_STEP = 256 * KB;

export const socketOf = (client: unknown) => (client as Client).connection.stream as Socket;

/**
 * The driver parses whatever arrives, and Node reads up to 2 MB from each socket in one pass of the event
 * loop. So a long result is held back once its lane has used its turn. Gives the function that ends this.
 */
export function readInTurns(socket: Socket, lane: string): () => void {
  let bytes = 0;
  const count = ({ length }: Buffer) => {
    if ((bytes += length) < BYTES_PER_STEP) return;
    bytes = 0;
    socket.pause();
    void runInTurn(lane, () => socket.resume());
  };
  socket.on('data', count);
  // Whoever has the connection next must not wait for this lane's turn.
  return () => void socket.off('data', count).resume();
}
