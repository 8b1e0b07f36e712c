import { Socket } from 'node:net';
import { getPriority } from 'node:os';
import { Worker } from 'node:worker_threads';
import { MB } from '#platform/units';
import { Unprintable } from './job.js';
import { MessagePipe, PIPE_FD } from './message-pipe.js';
import { Press } from './press.js';
import { USUAL_NICENESS } from './priority.js';
import type { WatchdogData } from './watchdog.js';

export type Task = Exclude<keyof Press, 'tidy'>;
export interface Request {
  task: Task;
  input: unknown;
}
export type Reply = { rss: number; hasGivenWay: boolean } & (
  { result: unknown } | { error: string; unprintable: boolean }
);

/** These leave nothing that V8 would not collect, and often take less time than tidying would. */
const WITHOUT_TYPST: Task[] = ['inspectDocument', 'assemble'];
/** Below the size at which a press is replaced, since starting one costs far more. */
const TIDY_ABOVE_RSS = 220 * MB;

// Ctrl-C reaches the whole process group, but the parent decides when its work is done.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

const watched: WatchdogData = {
  task: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
  parentPid: Number(process.env.PARENT_PID),
};
new Worker(new URL('watchdog.js', import.meta.url), { workerData: watched, execArgv: [] }).unref();

function watch(taskNumber: number): void {
  Atomics.store(watched.task, 0, taskNumber);
  Atomics.notify(watched.task, 0);
}

const pipe = new MessagePipe<Reply, Request>(new Socket({ fd: PIPE_FD }));
let press: Press | undefined;
let tasksBegun = 0;

async function answer({ task, input }: Request): Promise<void> {
  let outcome;
  watch(++tasksBegun);
  try {
    press ??= new Press(process.argv[2]);
    outcome = { result: await press[task](input as never) };
  } catch (error) {
    outcome = { error: (error as Error).message, unprintable: error instanceof Unprintable };
  }
  watch(0);
  const reply: Reply = {
    ...outcome,
    rss: process.memoryUsage.rss(),
    hasGivenWay: getPriority() > USUAL_NICENESS,
  };
  pipe.send(reply, () => {
    // A check makes no document, and takes less time than tidying would.
    if (task === 'check') return;
    const isLarge = reply.rss >= TIDY_ABOVE_RSS;
    if (WITHOUT_TYPST.includes(task) && !isLarge) return;
    press?.tidy();
    // Typst's documents are freed with their small JavaScript handles, which V8 sees no need to collect.
    // Those are young, and a full collection would also throw away code that V8 has just optimised.
    if (isLarge) globalThis.gc?.();
    else globalThis.gc?.({ type: 'minor' });
  });
}

pipe.on('message', (request) => void answer(request));
