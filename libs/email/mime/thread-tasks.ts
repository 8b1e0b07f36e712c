// The program of the threads that `off-loop.ts` starts.
import { Piscina } from 'piscina';
import { bufferOf } from '#platform/concurrency';
import { attachmentsIn } from './attachments-in.js';
import { composeOrFault, type Message } from './compose.js';
import { linkFiles } from './content-ids.js';
import { redactMessage, redactText, withoutMentions, type Redaction } from './redact.js';

export { readBody } from './read-body.js';
export { textFromHtml } from './text-from-html.js';

// A small Buffer is a part of one that Node shares out, which cannot be moved.
const moving = (bytes: Buffer): Uint8Array =>
  bytes.length >= Buffer.poolSize ? (Piscina.move(bytes) as Buffer) : bytes;

export function composeMoving(message: Message): Uint8Array | string {
  for (const file of message.attachments) file.content = Buffer.from(file.content.buffer);
  const composed = composeOrFault(message);
  return typeof composed === 'string' ? composed : moving(composed);
}

let isWarm = false;

/** Code that has never run is several times as slow, which a first long email would pay for. */
export function warmUp(): void {
  if (isWarm) return;
  isWarm = true;
  composeOrFault({
    messageId: 'warm-up@sendonce.invalid',
    date: new Date(),
    from: { name: '', address: 'warm-up@sendonce.invalid' },
    to: [],
    cc: [],
    replyTo: [],
    subject: '',
    html: '<p>A <a href="https://example.com">link</a>, and <b>déjà vu</b>.</p>\n'.repeat(3000),
    text: null,
    headers: {},
    attachments: [],
  });
}

interface ToRedact {
  bytes: Uint8Array;
  address: Redaction;
}

export const redactedBody = ({ body, address }: { body: string; address: Redaction }) =>
  withoutMentions(body, address);

export function redactedText({ bytes, address }: ToRedact) {
  const redacted = redactText(bufferOf(bytes), address);
  return redacted && moving(redacted);
}

export async function redactedMessage({ bytes, address }: ToRedact) {
  const redacted = await redactMessage(bufferOf(bytes), address);
  return redacted.equals(bytes) ? undefined : moving(redacted);
}

export const attachmentsOf = (message: Uint8Array) => attachmentsIn(bufferOf(message));

export function placesShown({ html, contentIds }: { html: string; contentIds: (string | null)[] }) {
  const files = contentIds.map((contentId, place) => ({ contentId, place }));
  return linkFiles(html, files).shown.map(({ place }) => place);
}
