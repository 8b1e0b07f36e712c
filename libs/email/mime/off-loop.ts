import { bufferOf, isCrowding, runInTurn, ThreadPool } from '#platform/concurrency';
import { KB } from '#platform/units';
import { composeOrFault, type Message } from './compose.js';
import { linkFiles } from './content-ids.js';
import { readBody, type MessageStart } from './read-body.js';
import { redactText, withoutMentions, type Redaction } from './redact.js';
import { hasMoreTagsThan, textFromHtml } from './text-from-html.js';
import type * as tasks from './thread-tasks.js';

// Up to these sizes a step takes some tens of milliseconds at worst. Past them it can take seconds.
const MAX_TEXT_ON_LOOP = 100 * KB;
const MAX_TAGS_ON_LOOP = 3000;
const MAX_FILE_BYTES_ON_LOOP = 512 * KB;
const MAX_READ_ON_LOOP = 100 * KB;
/** Up to this, composing is not worth a turn of its own. */
const TRIVIAL_TEXT = KB;
const ABANDONED_CHECK_MS = 100;

const threads = new ThreadPool<typeof tasks>(new URL('thread-tasks.js', import.meta.url));

/** Names and headers are encoded too, and can be a hundred times as long as a short body. */
function textLengthOf({ html, text, subject, to, cc, replyTo, headers }: Message): number {
  let length = (html?.length ?? 0) + (text?.length ?? 0) + subject.length;
  for (const { name, address } of to.concat(cc, replyTo)) length += name.length + address.length;
  for (const value of Object.values(headers)) length += value.length;
  return length;
}

/**
 * Composes without holding up other accounts. It gives a reason instead if the message cannot be built,
 * and undefined if it was abandoned meanwhile. Each file must have a Buffer of its own, which may be
 * left empty.
 */
export function composeFor(accountId: string, message: Message, isAbandoned: () => boolean) {
  const { html, text, attachments } = message;
  const length = textLengthOf(message);
  if (length <= TRIVIAL_TEXT && attachments.length === 0) return composeOrFault(message);
  const isLong =
    length > MAX_TEXT_ON_LOOP ||
    attachments.reduce((sum, { content }) => sum + content.length, 0) > MAX_FILE_BYTES_ON_LOOP ||
    (text === null && hasMoreTagsThan(html ?? '', MAX_TAGS_ON_LOOP));
  const onThread = () => composeOnThread(accountId, message, isAbandoned);
  if (isLong) return onThread();
  // Size does not tell all: short ones can be slow too, which shows only while the rest wait their turn.
  return runInTurn(accountId, () => (isCrowding(accountId) ? onThread() : composeOrFault(message)));
}

/** Its caller holds a relay's connection, and must be able to give that up before the thread is done. */
async function composeOnThread(accountId: string, message: Message, isAbandoned: () => boolean) {
  const wanted = new AbortController();
  const watch = setInterval(() => isAbandoned() && wanted.abort(), ABANDONED_CHECK_MS);
  const abandoned = new Promise<undefined>((resolve) => {
    wanted.signal.onabort = () => resolve(undefined);
  });
  const options = {
    moved: message.attachments.map(({ content }) => content),
    signal: wanted.signal,
  };
  try {
    const composing = threads.run(accountId, 'composeMoving', message, options);
    const composed = await Promise.race([composing, abandoned]);
    if (typeof composed !== 'object') return composed;
    return bufferOf(composed);
  } catch (error) {
    if ((error as { code?: string }).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    return 'it needs more memory than one message may have';
  } finally {
    clearInterval(watch);
  }
}

/** Starts two threads, or their idle time again: one for a busy account, and one for whoever comes next. */
export async function keepThreadsReady(): Promise<void> {
  await Promise.all(
    ['standby 1', 'standby 2'].map((lane) => threads.run(lane, 'warmUp', undefined)),
  );
}

/** `readBody`, without holding up other accounts. */
export const readBodyFor = (accountId: string, start: MessageStart) =>
  start.bytes.length > MAX_READ_ON_LOOP
    ? threads.run(accountId, 'readBody', start)
    : runInTurn(accountId, () => readBody(start));

/** `textFromHtml`, without holding up other accounts. */
export const textFromHtmlFor = (accountId: string, html: string) =>
  html.length > MAX_TEXT_ON_LOOP || hasMoreTagsThan(html, MAX_TAGS_ON_LOOP)
    ? threads.run(accountId, 'textFromHtml', html)
    : runInTurn(accountId, () => textFromHtml(html));

/** `withoutMentions`, without holding up other accounts. */
export const withoutMentionsFor = (accountId: string, body: string, address: Redaction) =>
  body.length > MAX_TEXT_ON_LOOP
    ? threads.run(accountId, 'redactedBody', { body, address })
    : runInTurn(accountId, () => withoutMentions(body, address));

async function redactOnThread(
  task: 'redactedText' | 'redactedMessage',
  accountId: string,
  bytes: Buffer,
  address: Redaction,
) {
  const redacted = await threads.run(accountId, task, { bytes, address }, { moved: [bytes] });
  return redacted && bufferOf(redacted);
}

/** `redactText`, without holding up other accounts. `bytes` must be a Buffer of its own, and may be left empty. */
export const redactTextFor = (accountId: string, bytes: Buffer, address: Redaction) =>
  bytes.length > MAX_TEXT_ON_LOOP
    ? redactOnThread('redactedText', accountId, bytes, address)
    : runInTurn(accountId, () => redactText(bytes, address));

/** Undefined if the address is not in the message. `bytes` must be a Buffer of its own, and is left empty. */
export const redactMessageFor = (accountId: string, bytes: Buffer, address: Redaction) =>
  redactOnThread('redactedMessage', accountId, bytes, address);

/** `attachmentsIn`, on a thread. `message` must be a Buffer of its own, and is left empty. */
export async function attachmentsFor(accountId: string, message: Buffer) {
  const files = await threads.run(accountId, 'attachmentsOf', message, { moved: [message] });
  return files?.map((file) => ({ ...file, content: bufferOf(file.content) }));
}

/** The files that the HTML shows, found without holding up other accounts. */
export async function shownFilesFor<File extends { contentId: string | null }>(
  accountId: string,
  html: string,
  files: File[],
): Promise<File[]> {
  if (html.length <= MAX_TEXT_ON_LOOP)
    return runInTurn(accountId, () => linkFiles(html, files).shown);
  const contentIds = files.map(({ contentId }) => contentId);
  const places = await threads.run(accountId, 'placesShown', { html, contentIds });
  return files.filter((_, place) => places.includes(place));
}
