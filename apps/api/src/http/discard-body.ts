import { finished } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { discard } from '#platform/concurrency';

/** Call before answering. Node would drop an unread body at full speed, or close the connection on it. */
export function discardUnreadBody({ raw: response }: FastifyReply, lane: string): void {
  const { req: request } = response;
  if (request.complete) return;
  discard(request, lane);
  if (response.shouldKeepAlive) return;
  // Closing with bytes unread resets the connection, and a client that is still sending loses the answer.
  const { socket } = request;
  const close = socket.destroySoon.bind(socket);
  socket.destroySoon = () => void finished(request, close);
}
