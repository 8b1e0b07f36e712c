import { PassThrough } from 'node:stream';
import { setImmediate as nextPass } from 'node:timers/promises';
import { runInTurn } from '#platform/concurrency';
import { until } from '../../../test/support/until.js';
import { readInTurns } from './read-in-turns.js';

const PIECE = Buffer.alloc(64 * 1024);

/** A connection with 1 MB waiting, for a lane that has used its turn. */
async function lendToBusyLane(lane: string) {
  const socket: any = new PassThrough();
  const received = { pieces: 0 };
  socket.on('data', () => received.pieces++);
  const stop = readInTurns(socket, lane);
  await nextPass();
  void runInTurn(lane, () => {
    for (const end = performance.now() + 15; performance.now() < end;);
  });
  for (let piece = 0; piece < 16; piece++) socket.write(PIECE);
  await new Promise((resolve) => process.nextTick(resolve));
  return { socket, received, stop };
}

test('a long result waits for the next turn of its lane, and then arrives whole', async () => {
  const { received } = await lendToBusyLane('a');
  expect(received.pieces).toBe(4);
  await until(() => received.pieces === 16);
});

test('a connection that is given back does not wait for that turn', async () => {
  const { socket, stop } = await lendToBusyLane('b');
  expect(socket.isPaused()).toBe(true);
  stop();
  expect(socket.isPaused()).toBe(false);
});
