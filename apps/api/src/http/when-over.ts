import type { Socket } from 'node:net';
import type { FastifyReply } from 'fastify';

const pipelined = new WeakMap<Socket, Set<() => void>>();

function waitingOn(socket: Socket): Set<() => void> {
  const known = pipelined.get(socket);
  if (known) return known;
  const waiting = new Set<() => void>();
  pipelined.set(socket, waiting);
  socket.once('close', () => waiting.forEach((end) => end()));
  return waiting;
}

/** Calls back once, when the request is answered or, unlike Fastify's onResponse, its client hangs up. */
export function whenOver({ raw: response }: FastifyReply, callback: () => void): void {
  if (response.socket) {
    response.once('close', callback);
    return;
  }
  // Node tells a response that is still queued behind another nothing of its connection's end.
  const waiting = waitingOn(response.req.socket);
  const end = () => {
    if (waiting.delete(end)) callback();
  };
  waiting.add(end);
  response.once('close', end);
}
