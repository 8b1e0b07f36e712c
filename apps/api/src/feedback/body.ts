import type { FastifyReply } from 'fastify';
import { paceReading, runInTurn } from '#platform/concurrency';
import { messageOf, Refusal } from '#platform/errors';
import { GatheredBytes, MB } from '#platform/units';
import { clientGone, holdFor } from '../http/admission.js';
import { overLimit } from '../http/json-body.js';
import { makeRoomFor } from '../http/json-pieces.js';
import { pacedOf } from '../http/paced-request.js';

/** Postmark may include the whole bounce. SendGrid's batches stay under 1 MB. */
const MAX_EVENTS_BYTES = 5 * MB;

/** The start of a request's body. The rest is read and dropped, up to the limit. */
export async function readBody(reply: FastifyReply, limit: number, keptBytes = limit) {
  const { raw, headers, admission } = reply.request;
  if (Number(headers['content-length']) > limit) throw overLimit(limit);
  const chunks = new GatheredBytes();
  let size = 0;
  try {
    for await (const chunk of raw.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      const isKept = size < keptBytes;
      size += chunk.length;
      if (size > limit) throw overLimit(limit);
      if (isKept) chunks.push(chunk);
      await (isKept
        ? holdFor(reply).grow(chunk.length)
        : paceReading(admission.lane, chunk.length));
    }
  } catch (error) {
    pacedOf(reply.request).discardBody();
    throw error instanceof Refusal ? error : clientGone();
  }
  return chunks.take();
}

/**
 * The usual parser refuses a body for one NUL or one byte that is not UTF-8. A provider passes on
 * whatever a mail server said, and the other events in its batch would be lost with that one.
 */
export async function readEvents(
  reply: FastifyReply,
  checkSignature?: (body: Buffer) => void,
): Promise<unknown> {
  const { admission } = reply.request;
  const bytes = await readBody(reply, MAX_EVENTS_BYTES);
  checkSignature?.(bytes);
  await makeRoomFor(bytes, admission);
  try {
    return await runInTurn<unknown>(admission.lane, () =>
      JSON.parse(new TextDecoder().decode(bytes)),
    );
  } catch (error) {
    const fault = `The request body is not valid JSON: ${messageOf(error)}`;
    throw new Refusal(400, 'validation_error', fault);
  }
}
