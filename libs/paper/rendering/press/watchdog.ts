import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { MB } from '#platform/units';
import { processorSeconds } from './budget.js';
import { giveWay, isHeavy } from './priority.js';

// A thread of the press, which ends the whole process when a task takes too much or the app has died.
// The main thread cannot: it is inside Typst's native code, which V8's heap limit does not cover either.

export interface WatchdogData {
  /** Its one element numbers the task in hand, and is zero between tasks. */
  task: Int32Array;
  parentPid: number;
}

const MAX_MEGABYTES = 512;
/** Of processor time, which does not run on while a busy machine keeps the press waiting. */
const MAX_SECONDS = 20;
const CHECK_EVERY_MS = 20;

const { task, parentPid } = workerData as WatchdogData;

/** The app reads the reason from standard output. */
function endPress(reason?: string): void {
  try {
    if (reason) writeSync(1, reason);
  } finally {
    process.kill(process.pid, 'SIGKILL');
  }
}

for (;;) {
  Atomics.wait(task, 0, 0);
  const [watched, before] = [Atomics.load(task, 0), processorSeconds()];
  let hasGivenWay = false;
  while (watched !== 0 && Atomics.wait(task, 0, watched, CHECK_EVERY_MS) === 'timed-out') {
    if (process.ppid !== parentPid) endPress();
    const [rss, seconds] = [process.memoryUsage.rss(), processorSeconds() - before];
    if (!hasGivenWay && isHeavy(rss, seconds)) {
      giveWay();
      hasGivenWay = true;
    }
    if (rss > MAX_MEGABYTES * MB) {
      endPress(`It needs more than ${MAX_MEGABYTES} MB of memory`);
    }
    if (seconds > MAX_SECONDS) {
      endPress(`It needs more than ${MAX_SECONDS} seconds of processor time`);
    }
  }
}
