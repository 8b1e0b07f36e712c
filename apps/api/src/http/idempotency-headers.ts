import { isUtf8 } from 'node:buffer';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Answer } from '#idempotency';

export function headerOf(request: FastifyRequest, name: string): string | undefined {
  return request.headers[name]?.toString();
}

/** Node reads headers as Latin-1. A key sent as UTF-8 must match the same key in a query string. */
export function keyHeaderOf(request: FastifyRequest): string | undefined {
  const header = headerOf(request, 'idempotency-key');
  if (header === undefined || !/[\x80-\xff]/.test(header)) return header;
  const bytes = Buffer.from(header, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : header;
}

export function setReplayHeaders(reply: FastifyReply, { replayed, mismatch }: Answer): void {
  if (replayed) reply.header('Idempotent-Replayed', 'true');
  if (mismatch) reply.header('Idempotency-Mismatch', 'true');
}
