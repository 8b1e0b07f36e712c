import type { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { AttachmentSieve, MAX_CONTENT_JSON_BYTES } from '#email/messages';
import { runInTurn, SMALL_INPUT_BYTES } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { BYTES_PER_CHARACTER, GatheredBytes, KB, MB } from '#platform/units';
import { MAX_KEYLESS_BODY_BYTES } from './admission.js';
import { parseAtOnce, parseInPieces } from './json-pieces.js';
import { pacedOf } from './paced-request.js';

/** A body up to this size is parsed without being counted first. */
const TRIVIAL_BYTES = 4 * KB;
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
function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const fault = error instanceof SyntaxError ? `valid JSON: ${error.message}` : 'valid UTF-8';
  return new Refusal(400, 'validation_error', `The request body is not ${fault}`);
}

/** A trivial body is parsed without a promise, which keeps the send path short. */
function parse(request: FastifyRequest, bytes: Buffer, use: (body: unknown) => void) {
  const { admission } = request;
  if (bytes.length <= TRIVIAL_BYTES) {
    return runInTurn(admission.lane, () => use(bytes.length > 0 ? parseAtOnce(bytes) : undefined));
  }
  return parseInPieces(bytes, admission, request.routeOptions.config.rules?.hasLongList).then(use);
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

  const isSmall = declaredLength <= SMALL_INPUT_BYTES;
  const chunks = new GatheredBytes();
  let sieve: AttachmentSieve | undefined;
  let received = 0;
  let size = 0;
  let finished = false;
  const finish = (error: Error | null, body?: unknown) => {
    if (finished) return;
    finished = true;
    if (!payload.readableEnded) {
      payload.off('data', onData).off('end', onEnd);
      pacedOf(request).discardBody();
    }
    chunks.clear();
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
    return BYTES_PER_CHARACTER * json.length + (sieve?.size ?? 0) - decodedBefore;
  };
  // An overload is no fault of the body, so it must not be taken for a body that differs.
  const fail = (error: unknown) => {
    const refusal = refusalOf(error);
    if (refusal.status < 500) finish(null, refusal);
    else finish(refusal);
  };
  let paused: Promise<unknown> | undefined;
  const take = (chunk: Buffer) => {
    if (finished) return undefined;
    const added = keep(chunk);
    return isSmall ? undefined : admission.hold.grow(added);
  };
  const onData = (chunk: Buffer) => {
    try {
      const ready = isSmall ? take(chunk) : runInTurn(admission.lane, () => take(chunk));
      if (!ready) return;
      payload.pause();
      paused = ready.then(() => payload.resume(), fail);
    } catch (error) {
      fail(error);
    }
  };
  const parseAll = () => {
    if (finished) return;
    // From here the memory is in use, even if the client hangs up.
    admission.startWork();
    try {
      void parse(request, chunks.take(), (body) => {
        sieve?.restore(body);
        finish(null, body);
      })?.catch(fail);
    } catch (error) {
      fail(error);
    }
  };
  // The end can come while the last chunk still waits.
  const onEnd = () => (paused ? void paused.then(parseAll) : parseAll());
  const onError = () =>
    finish(new Refusal(400, 'validation_error', 'The request body was cut short'));
  payload.on('data', onData).on('end', onEnd).on('error', onError);
}

/** Counts bytes as they arrive, which Fastify's own parser cannot, to keep memory bounded under load. */
export function parseJsonBodies(server: FastifyInstance): void {
  server.removeContentTypeParser(['application/json', 'text/plain']);
  server.addContentTypeParser('application/json', read);
}
