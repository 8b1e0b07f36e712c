import { Readable } from 'node:stream';
import { makeZip } from 'client-zip';
import type { FastifyReply } from 'fastify';
import type { CopyPart } from '#paper/campaigns';
import { FairSemaphore } from '#platform/concurrency';
import { Refusal, unavailable } from '#platform/errors';
import { attachmentNamed } from '../../http/attachment.js';

export async function sendDownload(
  reply: FastifyReply,
  filename: string,
  type: string,
  content: Buffer | Readable,
): Promise<void> {
  await reply.header('content-disposition', attachmentNamed(filename)).type(type).send(content);
}

/** A download holds the part that it is sending and the next, some 70 MB, for as long as its reader takes. */
const MAX_COPIES_AT_ONCE = 3;
const copies = new FairSemaphore(MAX_COPIES_AT_ONCE);

export async function sendCopy(
  reply: FastifyReply,
  name: string,
  parts: AsyncGenerator<CopyPart, undefined>,
): Promise<void> {
  if (copies.isFull('console')) {
    throw unavailable(
      `${MAX_COPIES_AT_ONCE} copies are being downloaded. Try again when one has ended.`,
    );
  }
  // If the reader has gone, ending the parts waits for the one that is being made.
  await copies.take('console', () =>
    sendParts(reply, name, parts).finally(() => parts.return(undefined)),
  );
}

/** One PDF if that holds the whole run. Otherwise a ZIP of them, each made as the last has been sent. */
async function sendParts(
  reply: FastifyReply,
  name: string,
  parts: AsyncGenerator<CopyPart, undefined>,
): Promise<void> {
  const { value: first } = await parts.next();
  if (!first) {
    const message = 'There is nothing to copy: all of it failed, was canceled or has been removed.';
    throw new Refusal(410, 'content_removed', message);
  }
  if (first.isLast) return sendDownload(reply, `COPY of ${name}.pdf`, 'application/pdf', first.pdf);

  async function* files(part: CopyPart | undefined) {
    for (let number = 1; part; number++, part = (await parts.next()).value) {
      yield { name: `COPY part ${String(number).padStart(3, '0')}.pdf`, input: part.pdf };
    }
  }
  const zip = Readable.fromWeb(makeZip(files(first)));
  return sendDownload(reply, `COPY of ${name}.zip`, 'application/zip', zip);
}
