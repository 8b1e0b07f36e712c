import { sign, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { Grouper, ThreadPool } from '#platform/concurrency';
import type * as tasks from './thread-tasks.js';

const thread = new ThreadPool<typeof tasks>(new URL('thread-tasks.js', import.meta.url));

/** Well within a thread's idle time. */
const RUNNING_FOR_MS = 20_000;
let threadAnsweredAt = -Infinity;

async function signOnThread(group: tasks.ToSign[]): Promise<string[]> {
  const signatures = await thread.run('rsa', 'signAll', group);
  threadAnsweredAt = performance.now();
  return signatures;
}

const signInNodesPool = async ({ text, key }: tasks.ToSign) =>
  (await promisify(sign)('sha256', Buffer.from(text, 'latin1'), key)).toString('base64');

/**
 * Many signatures go to one thread together: Node's own pool would wake four threads for them, which
 * take the cores from the event loop. It serves until that thread runs, so none waits for it to start.
 */
function signGroup(group: tasks.ToSign[]): Promise<string[]> {
  if (performance.now() - threadAnsweredAt < RUNNING_FOR_MS) return signOnThread(group);
  // If it cannot start, Node's pool goes on serving.
  if (group.length > 1) signOnThread([]).catch(() => undefined);
  return Promise.all(group.map(signInNodesPool));
}

const groups = new Grouper<tasks.ToSign & { lane: string }, string>(signGroup, {
  maxWeight: 16,
  laneOf: ({ lane }) => lane,
});

/** The RSA-SHA256 signature in base64, made off the event loop. Lanes take turns. */
export const signRsa = (lane: string, text: string, key: KeyObject) =>
  groups.add({ lane, text, key });
