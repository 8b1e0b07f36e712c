import { hash } from 'node:crypto';
import PostalMime from 'postal-mime';
import { KB, MB } from '#platform/units';

export const MAX_HEAD_BYTES = 256 * KB;
// Only the start of a body is ever parsed: parsing is slow, and the text comes first.
const START_BYTES = 2 * MB;
const START_LINES = 50_000;
/** As much of a message as `startOf` can need. */
export const MAX_START_BYTES = MAX_HEAD_BYTES + START_BYTES;

export interface MessageStart {
  bytes: Uint8Array;
  isWhole: boolean;
}

export interface Body {
  html: string | null;
  text: string | null;
  /** Tells one set of attachments from another. */
  files: string[];
}

export const storable = (text: string) => text.replaceAll('\0', '\uFFFD').toWellFormed();

/** The part of a message that is worth reading. `head` ends with its blank line. */
export function startOf(head: Buffer, body: Buffer): MessageStart {
  const start = body.subarray(0, START_BYTES);
  let end = 0;
  for (let lines = 0; lines < START_LINES && end < start.length; lines++)
    end = start.indexOf(10, end) + 1 || start.length;
  return { bytes: Buffer.concat([head, start.subarray(0, end)]), isWhole: end === body.length };
}

/** What the start of a message says. One that is too tangled to read as MIME says nothing. */
export async function readBody({ bytes, isWhole }: MessageStart): Promise<Body> {
  const email = await PostalMime.parse(bytes, { forceRfc822Attachments: true }).catch(
    () => undefined,
  );
  return {
    html: email?.html ? storable(email.html) : null,
    text: email?.text ? storable(email.text) : null,
    files: (email?.attachments ?? []).map(({ filename, content }) =>
      isWhole ? hash('sha256', Buffer.from(content as ArrayBuffer)) : (filename ?? ''),
    ),
  };
}
