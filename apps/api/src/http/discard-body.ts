import { finished } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { pacedOf } from './paced-request.js';

/** Call before answering. Node would drop an unread body at full speed, or close the connection on it. */
export function discardUnreadBody(reply: FastifyReply): void {
  const request = pacedOf(reply.request);
  if (request.complete) return;
  request.discardBody();
  if (reply.raw.shouldKeepAlive) return;
  // Closing with bytes unread resets the connection, and a client that is still sending loses the answer.
  const { socket } = request;
  const close = socket.destroySoon.bind(socket);
  socket.destroySoon = () => void finished(request, close);
}
