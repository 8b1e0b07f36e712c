import { destination, pino, stdTimeFunctions } from 'pino';
import { messageOf } from './refusal.js';

/** Errors from drivers carry the query's values, so only these parts of one are logged. */
const describeError = (error: unknown) => ({
  message: messageOf(error),
  stack: error instanceof Error ? error.stack : undefined,
});

/** JSON lines on standard output. Log ids: never a key, an address or a message body. */
export const log = pino(
  {
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describeError },
  },
  // A reader that has stalled costs log lines, not memory or mail.
  destination({ sync: false, minLength: 8192, periodicFlush: 100, maxLength: 16 * 1024 * 1024 }),
);
