import { ThreadPool } from '#platform/concurrency';
import type * as tasks from './thread-tasks.js';

const threads = new ThreadPool<typeof tasks>(new URL('thread-tasks.js', import.meta.url));

/** `readMail`, one message at a time on a thread: anyone who has had an email can write to its signed address. */
export const readMailOffLoop = (bytes: Buffer, signedAddress: string) =>
  threads.run('reports by mail', 'reportsIn', { bytes, signedAddress });
