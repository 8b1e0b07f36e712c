import type { LoggerService } from '@nestjs/common';
import { log } from './log.js';

const START_UP_CONTEXTS: unknown[] = ['ExceptionHandler', 'NestApplication'];

/** Nest's own messages, in our format. Its start-up chatter shows only at debug level. */
export const nestLogger: LoggerService = {
  log: (message: unknown) => log.debug(String(message)),
  warn: (message: unknown) => log.warn(String(message)),
  // Nest logs a failure to start and then throws it; whoever catches it reports it.
  error: (message: unknown, ...context: unknown[]) =>
    log[context.some((name) => START_UP_CONTEXTS.includes(name)) ? 'debug' : 'error'](
      { err: message },
      'Nest error',
    ),
};
