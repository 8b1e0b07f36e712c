import type { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { AttachmentSieve, MAX_CONTENT_JSON_BYTES } from '#email/messages';
import { runInTurn, SMALL_INPUT_BYTES } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { KB, MB } from '#platform/units';
import { MAX_KEYLESS_BODY_BYTES } from './admission.js';
import { MAX_VALUES, parseAtOnce, parseInPieces } from './json-pieces.js';

/** One letter outside Latin-1 makes V8 keep a whole text at two bytes a letter. */
const PARSED_COST = 2;
const ATTACHMENTS = Buffer.from('"attachments"');

export function overLimit(limit: number): Refusal {
  const size = limit < MB ? `${limit / KB} kB` : `${Math.floor(limit / MB)} MB`;
  const message = `The request body is over this route's limit of ${size}`;
  return new Refusal(413, 'payload_too_large', message);
}

/**
 * For a body that cannot be read, the refusal is given as the body, not thrown: a replay must be
 * answered whatever its body holds. `JsonBody` or `validated` throws it later.
 */
function asBody(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const fault = error instanceof SyntaxError ? `valid JSON: ${error.message}` : 'valid UTF-8';
  return new Refusal(400, 'validation_error', `The request body is not ${fault}`);
}

async function parse(request: FastifyRequest, bytes: Buffer, sieve: AttachmentSieve | undefined) {
  if (bytes.length === 0) return undefined;
  const { lane } = request.admission;
  const body = await (bytes.length <= MAX_VALUES
    ? runInTurn(lane, () => parseAtOnce(bytes))
    : parseInPieces(bytes, lane, request.routeOptions.config.rules?.hasLongList ?? false));
  sieve?.restore(body);
  return body;
}

/** Most emails come in one chunk and name no attachments, and those skip the sieve. */
const mayHaveAttachments = (first: Buffer, declaredLength: number) =>
  first.length !== declaredLength || first.includes(ATTACHMENTS);

function read(
  request: FastifyRequest,
  payload: Readable,
  done: (error: Error | null, body?: unknown) => void,
): void {
  const { admission } = request;
  const { bodyLimit: routeLimit = MB, hasAttachments } = request.routeOptions.config.rules ?? {};
  const bodyLimit = admission.caller ? routeLimit : MAX_KEYLESS_BODY_BYTES;
  const wireLimit = bodyLimit + (hasAttachments ? MAX_CONTENT_JSON_BYTES : 0);
  const declaredLength = Number(request.headers['content-length']);
  if (declaredLength > wireLimit) {
    done(null, overLimit(wireLimit));
    return;
  }

  const hold = declaredLength <= SMALL_INPUT_BYTES ? undefined : admission.hold;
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
  const onEnd = () => {
    if (finished) return;
    // From here the memory is in use, even if the client hangs up.
    admission.startWork();
    parse(request, Buffer.concat(chunks.splice(0), size), sieve).then(
      (body) => finish(null, body),
      (error: unknown) => finish(null, asBody(error)),
    );
  };
  const onError = () =>
    finish(new Refusal(400, 'validation_error', 'The request body was cut short'));
  payload.on('data', onData).on('end', onEnd).on('error', onError);
}

/** Counts bytes as they arrive, which Fastify's own parser cannot, to keep memory bounded under load. */
export function parseJsonBodies(server: FastifyInstance): void {
  server.removeContentTypeParser(['application/json', 'text/plain']);
  server.addContentTypeParser('application/json', read);
}
