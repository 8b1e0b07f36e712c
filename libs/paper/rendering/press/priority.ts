import { readdirSync, readlinkSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { basename } from 'node:path';
import { MB } from '#platform/units';

/** An allocator seldom gives memory back, so a press that one large job has swollen is replaced. */
export const MAX_RSS = 250 * MB;

/** Requests and email come first when the cores are busy. It is the same in a press and in its parent. */
export const USUAL_NICENESS = Math.max(5, getPriority());

/** A fifth of the usual weight, which is still enough to end the longest task within its time limit. */
const HEAVY_NICENESS = 12;

/** Of processor time. Next to this, starting another press costs little. */
const LONG_TASK_SECONDS = 3;

export const isHeavy = (rss: number, taskSeconds: number) =>
  rss > MAX_RSS || taskSeconds > LONG_TASK_SECONDS;

/** For the parent to call at once, so that it covers the press's start, and every thread that this starts. */
export function lowerPriorityOf(pid: number): void {
  try {
    setPriority(pid, USUAL_NICENESS);
  } catch {
    // It has ended already, which its `exit` event reports.
  }
}

/** Linux has a priority for each thread. The caller's is left out, as it must still be able to end the press. */
function otherThreads(): number[] {
  if (process.platform !== 'linux') return [process.pid];
  const own = basename(readlinkSync('/proc/thread-self'));
  return readdirSync('/proc/self/task').flatMap((id) => (id === own ? [] : Number(id)));
}

/**
 * Leaves the cores to other presses, whose short tasks would otherwise take several times as long.
 * Only root could undo it, so the press is replaced after this task.
 */
export function giveWay(): void {
  try {
    for (const id of otherThreads()) setPriority(id, HEAVY_NICENESS);
  } catch {
    // The priority is lower already, a thread has just ended, or there is no /proc.
  }
}
