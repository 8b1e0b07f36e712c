import { destination, pino, stdTimeFunctions } from 'pino';
import { messageOf } from '#platform/errors';

/** Errors from drivers carry the query's values, so only these parts of one are logged. */
const describeError = (error: unknown) => ({
  message: messageOf(error),
  stack: error instanceof Error ? error.stack : undefined,
});

let stamp = { at: 0, text: '' };

/** Formatting a date costs as much as the rest of a line, and a busy process logs many a millisecond. */
function timestamp(): string {
  const at = Date.now();
  if (at !== stamp.at) stamp = { at, text: stdTimeFunctions.isoTime() };
  return stamp.text;
}

/** JSON lines on standard output. Log ids: never a key, an address or a message body. */
export const log = pino(
  {
    timestamp,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describeError },
  },
  // If whatever reads the log stalls, lines are dropped, so memory stays bounded and mail goes on.
  destination({ sync: false, minLength: 8192, periodicFlush: 100, maxLength: 16 * 1024 * 1024 }),
);
