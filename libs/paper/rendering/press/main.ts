import { getPriority, setPriority } from 'node:os';
import { Unprintable } from './job.js';
import { Press } from './press.js';

export type Task = Exclude<keyof Press, 'tidy'>;
export interface Request {
  task: Task;
  input: unknown;
}
export type Reply = { rss: number } & (
  { result: unknown } | { error: string; unprintable: boolean }
);

// Requests and email come first when the cores are busy.
setPriority(Math.max(5, getPriority()));
// Ctrl-C reaches the whole process group, but the parent decides when its work is done.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

let press: Press | undefined;

process.on('message', ({ task, input }: Request) => {
  let outcome;
  try {
    press ??= new Press(process.argv[2]);
    outcome = { result: press[task](input as never) };
  } catch (error) {
    outcome = { error: (error as Error).message, unprintable: error instanceof Unprintable };
  }
  const reply: Reply = { ...outcome, rss: process.memoryUsage.rss() };
  process.send?.(reply, () => {
    press?.tidy();
    // Typst's documents are freed with their small JavaScript handles, which V8 sees no need to collect.
    globalThis.gc?.();
  });
});
