import { sign, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { Grouper, ThreadPool } from '#platform/concurrency';
import type * as tasks from './thread-tasks.js';

const thread = new ThreadPool<typeof tasks>(new URL('thread-tasks.js', import.meta.url));

/**
 * Many signatures go to one thread together. Node's own pool would wake four threads for them, which
 * take the cores from the event loop. It serves a lone one, which should not wait for a thread to start.
 */
async function signGroup(group: tasks.ToSign[]): Promise<string[]> {
  const [only] = group;
  if (!only || group.length > 1) return thread.run('rsa', 'signAll', group);
  const signature = await promisify(sign)('sha256', Buffer.from(only.text, 'latin1'), only.key);
  return [signature.toString('base64')];
}

const groups = new Grouper<tasks.ToSign & { lane: string }, string>(signGroup, {
  maxWeight: 16,
  laneOf: ({ lane }) => lane,
});

/** The RSA-SHA256 signature in base64, made off the event loop. Lanes take turns. */
export const signRsa = (lane: string, text: string, key: KeyObject) =>
  groups.add({ lane, text, key });
