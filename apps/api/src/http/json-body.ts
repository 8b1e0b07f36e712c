import type { FastifyInstance } from 'fastify';
import { assertStorable, Refusal, unavailable } from '#common';
import { whenOver } from './when-over.js';

const MB = 1024 * 1024;
/** Bytes of large bodies held at once. Small ones are exempt, so uploads never block a sign-in code. */
const BUDGET = 64 * MB;
const SMALL_BODY = 32 * 1024;
/** Each object or array costs far more parsed than its two bytes on the wire. */
const MAX_CONTAINERS = 1_500_000;

const utf8 = new TextDecoder('utf-8', { fatal: true });

const tooLarge = (what: string) =>
  new Refusal(413, 'payload_too_large', `The request body ${what}`);

function hasTooManyContainers(bytes: Buffer): boolean {
  let room = MAX_CONTAINERS;
  for (const opener of Buffer.from('{[')) {
    for (let at = bytes.indexOf(opener); at !== -1 && room > 0; at = bytes.indexOf(opener, at + 1))
      room--;
  }
  return room === 0;
}

/** A bad body becomes its refusal, which `validated` throws. A replay is answered before that. */
function parse(bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  if (bytes.length > MAX_CONTAINERS && hasTooManyContainers(bytes)) {
    return tooLarge('holds too many objects or arrays');
  }
  try {
    const body: unknown = JSON.parse(utf8.decode(bytes));
    assertStorable(body);
    return body;
  } catch (error) {
    if (error instanceof Refusal) return error;
    const fault = error instanceof SyntaxError ? `valid JSON: ${error.message}` : 'valid UTF-8';
    return new Refusal(400, 'validation_error', `The request body is not ${fault}`);
  }
}

/** Counts bytes as they arrive, which Fastify's own parser cannot, to keep memory bounded under load. */
export function parseJsonBodies(server: FastifyInstance): void {
  let held = 0;
  const charged = new WeakMap<object, number>();

  server.addHook('onRequest', (request, reply, done) => {
    if (!(Number(request.headers['content-length']) <= SMALL_BODY)) {
      whenOver(reply, () => (held -= charged.get(request) ?? 0));
    }
    done();
  });

  server.removeContentTypeParser(['application/json', 'text/plain']);
  server.addContentTypeParser('application/json', (request, payload, done) => {
    const limit = request.routeOptions.config.rules?.bodyLimit ?? MB;
    const overLimit = () => tooLarge(`is over this route's limit of ${Math.floor(limit / MB)} MB`);
    if (Number(request.headers['content-length']) > limit) {
      done(null, overLimit());
      return;
    }

    const chunks: Buffer[] = [];
    let size = 0;
    const finish = (error: Error | null, body?: unknown) => {
      payload.off('data', onData).off('end', onEnd).off('error', onError);
      chunks.length = 0;
      done(error, body);
    };
    const onData = (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) {
        finish(null, overLimit());
        return;
      }
      if (size <= SMALL_BODY) return;
      held += size - (charged.get(request) ?? 0);
      charged.set(request, size);
      if (held > BUDGET && held > size)
        finish(unavailable('The server is overloaded. Retry shortly.'));
    };
    const onEnd = () => finish(null, parse(Buffer.concat(chunks, size)));
    const onError = () =>
      finish(new Refusal(400, 'validation_error', 'The request body was cut short'));
    payload.on('data', onData).on('end', onEnd).on('error', onError);
  });
}
