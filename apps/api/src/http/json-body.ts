import type { Readable } from 'node:stream';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { AttachmentSieve, MAX_CONTENT_JSON_BYTES } from '#email/messages';
import { inputBudget, SMALL_INPUT_BYTES, type Hold } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { assertStorable } from '#platform/validation';
import { whenOver } from './when-over.js';

const MB = 1024 * 1024;
/** Each object or array costs far more parsed than its two bytes on the wire. */
const MAX_CONTAINERS = 1_500_000;
/** One letter outside Latin-1 makes V8 keep a whole text at two bytes a letter. */
const PARSED_COST = 2;

const ATTACHMENTS = Buffer.from('"attachments"');
const utf8 = new TextDecoder('utf-8', { fatal: true });
const holds = new WeakMap<FastifyRequest, Hold>();

/** The request's share of the process's memory, which it keeps until it is over. */
export function holdFor(reply: FastifyReply): Hold {
  const known = holds.get(reply.request);
  if (known) return known;
  const hold = inputBudget.open();
  holds.set(reply.request, hold);
  if (reply.request.socket.destroyed) hold.release();
  else whenOver(reply, () => hold.release());
  return hold;
}

const tooLarge = (what: string) =>
  new Refusal(413, 'payload_too_large', `The request body ${what}`);
const overLimit = (limit: number) =>
  tooLarge(`is over this route's limit of ${Math.floor(limit / MB)} MB`);

function hasTooManyContainers(bytes: Buffer): boolean {
  let room = MAX_CONTAINERS;
  for (const opener of Buffer.from('{[')) {
    for (let at = bytes.indexOf(opener); at !== -1 && room > 0; at = bytes.indexOf(opener, at + 1))
      room--;
  }
  return room === 0;
}

/**
 * For a body that cannot be read, the refusal is returned as the body, not thrown: a replay must be
 * answered whatever its body holds. `JsonBody` or `validated` throws it later.
 */
function parse(bytes: Buffer, sieve: AttachmentSieve | undefined): unknown {
  if (bytes.length === 0) return undefined;
  if (bytes.length > MAX_CONTAINERS && hasTooManyContainers(bytes)) {
    return tooLarge('holds too many objects or arrays');
  }
  try {
    const body: unknown = JSON.parse(utf8.decode(bytes));
    assertStorable(body);
    sieve?.restore(body);
    return body;
  } catch (error) {
    if (error instanceof Refusal) return error;
    const fault = error instanceof SyntaxError ? `valid JSON: ${error.message}` : 'valid UTF-8';
    return new Refusal(400, 'validation_error', `The request body is not ${fault}`);
  }
}

/** Most emails come in one chunk and name no attachments, and those skip the sieve. */
const mayHaveAttachments = (first: Buffer, declaredLength: number) =>
  first.length !== declaredLength || first.includes(ATTACHMENTS);

function read(
  request: FastifyRequest,
  payload: Readable,
  done: (error: Error | null, body?: unknown) => void,
): void {
  const { bodyLimit = MB, hasAttachments } = request.routeOptions.config.rules ?? {};
  const wireLimit = bodyLimit + (hasAttachments ? MAX_CONTENT_JSON_BYTES : 0);
  const declaredLength = Number(request.headers['content-length']);
  if (declaredLength > wireLimit) {
    done(null, overLimit(wireLimit));
    return;
  }

  const hold = holds.get(request);
  const chunks: Buffer[] = [];
  let sieve: AttachmentSieve | undefined;
  let received = 0;
  let size = 0;
  let finished = false;
  const finish = (error: Error | null, body?: unknown) => {
    if (finished) return;
    finished = true;
    if (!payload.readableEnded) payload.off('data', onData).off('end', onEnd).resume();
    chunks.length = 0;
    sieve = undefined;
    done(error, body);
  };
  /** Gives the bytes of memory that the chunk adds. */
  const keep = (chunk: Buffer) => {
    if (hasAttachments && received === 0 && mayHaveAttachments(chunk, declaredLength)) {
      sieve = new AttachmentSieve();
    }
    const decodedBefore = sieve?.size ?? 0;
    const json = sieve?.sift(chunk) ?? chunk;
    received += chunk.length;
    size += json.length;
    if (size > bodyLimit) throw overLimit(bodyLimit);
    if (received > wireLimit) throw overLimit(wireLimit);
    if (json.length > 0) chunks.push(json);
    return PARSED_COST * json.length + (sieve?.size ?? 0) - decodedBefore;
  };
  const onData = (chunk: Buffer) => {
    try {
      const added = keep(chunk);
      const room = hold?.grow(added);
      if (!room) return;
      payload.pause();
      room.then(() => payload.resume(), finish);
    } catch (error) {
      if (error instanceof Refusal) finish(null, error);
      else finish(error as Error);
    }
  };
  const onEnd = () => finish(null, parse(Buffer.concat(chunks.splice(0), size), sieve));
  const onError = () =>
    finish(new Refusal(400, 'validation_error', 'The request body was cut short'));
  payload.on('data', onData).on('end', onEnd).on('error', onError);
}

/** Counts bytes as they arrive, which Fastify's own parser cannot, to keep memory bounded under load. */
export function parseJsonBodies(server: FastifyInstance): void {
  server.addHook('onRequest', (request, reply, done) => {
    if (!(Number(request.headers['content-length']) <= SMALL_INPUT_BYTES)) holdFor(reply);
    done();
  });
  server.removeContentTypeParser(['application/json', 'text/plain']);
  server.addContentTypeParser('application/json', read);
}
