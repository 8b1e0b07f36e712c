import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { FairSemaphore } from '#platform/concurrency';
import { liveAccountOf } from '#platform/ids';
import { log } from '#platform/logging';
import { lowerPriorityOf, MAX_RSS } from './press/priority.js';
import { Unprintable, type Job } from './press/job.js';
import type { Reply, Request, Task } from './press/main.js';
import { MessagePipe, PIPE_FD } from './press/message-pipe.js';
import type { Press } from './press/press.js';

interface PressRules {
  program: URL;
  args: string[];
  /** How many presses one account may have at work. There is one more, for whoever else comes. */
  perAccount: number;
  /** For a press that neither works nor answers. One that works too hard is ended by its watchdog. */
  timeLimitMs: number;
}

interface Use {
  /** Whose the latest task was, and when it began. */
  lane: string;
  at: number;
  /** Every kind that it has had. The first of a kind can take half a second to load its libraries. */
  tasks: Set<Task>;
}

const NODE_FLAGS = [
  '--expose-gc',
  '--max-semi-space-size=4',
  // Most of the work is Typst's, and the presses leave no core free for V8's helper threads.
  '--no-turbo-inlining',
  '--single-threaded-gc',
];
const IDLE_MS = 60_000;
/** An account that had a task this lately is expected to bring another. */
const ACTIVE_MS = 5000;
const PDF_TASKS: Task[] = ['inspectDocument', 'assemble'];
const WARMED_UP_FOR: Task[] = ['render', ...PDF_TASKS];
/** On busy cores, loading the libraries for PDFs into another press takes several times as long. */
const WAIT_FOR_READY_MS = 1500;
const MAX_LOGGED_LENGTH = 4000;

const MAX_FEW_LETTERS = 20;

const isBulk = (input: unknown) =>
  ((input as Partial<Job> | undefined)?.letters?.length ?? 0) > MAX_FEW_LETTERS;

/** The press crashed, or ran out of time or memory, on this task. */
export class PressStopped extends Error {}

/**
 * A few presses, started when needed and stopped when idle. Each is a process, not a thread: a thread
 * cannot be stopped inside Typst's native code, and a crash there would take the whole app with it.
 */
export class Presses {
  private readonly turns: FairSemaphore;
  private readonly idle = new Map<ChildProcess, NodeJS.Timeout>();
  private readonly running = new Map<ChildProcess, MessagePipe<Request, Reply>>();
  /** How many presses each account's tasks have ended, and it has yet to replace. */
  private readonly owed = new Map<string, number>();
  private readonly uses = new WeakMap<ChildProcess, Use>();
  private closed = false;

  constructor(private readonly rules: PressRules) {
    this.turns = new FairSemaphore(rules.perAccount + 1, { perLane: rules.perAccount });
  }

  /** Accounts take turns, so that one's long preview holds up no other's proof. */
  run<Name extends Task>(accountId: string, task: Name, input: Parameters<Press[Name]>[0]) {
    const lane = liveAccountOf(accountId);
    return this.turns.take(lane, async () => {
      const giveUpAt = performance.now() + WAIT_FOR_READY_MS;
      while (this.needsBusyReadyPress(task) && performance.now() < giveUpAt) await sleep(5);
      if (this.closed) throw new Error('The renderer has shut down');
      const press = this.takeFor(lane, task, isBulk(input));
      const tasks = new Set(this.uses.get(press)?.tasks).add(task);
      if (task === 'warmUp') for (const kind of WARMED_UP_FOR) tasks.add(kind);
      this.uses.set(press, { lane, at: performance.now(), tasks });
      const reply = await this.ask(press, { task, input }).catch((error: unknown) => {
        this.retire(press, lane);
        throw error;
      });
      if (reply.rss > MAX_RSS || reply.hasGivenWay) this.retire(press, lane);
      else this.idle.set(press, setTimeout(() => this.stop(press), IDLE_MS).unref());

      if ('result' in reply) return reply.result as Awaited<ReturnType<Press[Name]>>;
      throw reply.unprintable ? new Unprintable(reply.error) : new Error(reply.error);
    });
  }

  /** Has one press load every library, or starts the idle time of the one that has again. False if none is left ready. */
  async keepOneReady(): Promise<boolean> {
    const findReady = () => [...this.running.keys()].find((press) => this.isKeptReady(press));
    const ready = findReady();
    if (ready) this.idle.get(ready)?.refresh();
    else {
      await this.run('standby', 'warmUp', undefined).catch((error: unknown) => {
        if (!this.closed) throw error;
      });
    }
    return findReady() !== undefined;
  }

  close(): void {
    this.closed = true;
    for (const press of this.running.keys()) this.stop(press);
  }

  /**
   * A new press takes seconds to warm up on busy cores. So an account that has ended one, or has one at
   * work, waits for a new one itself, and leaves the warm one to others.
   */
  private takeFor(lane: string, task: Task, isBulk: boolean): ChildProcess {
    const owed = this.owed.get(lane) ?? 0;
    if (owed > 1) this.owed.set(lane, owed - 1);
    else this.owed.delete(lane);
    const hasRoom = this.running.size <= this.rules.perAccount;
    // A batch would hold the press that is kept ready for seconds, so it takes that one last.
    const others = [...this.idle.keys()].filter((press) => !this.isKeptReady(press));
    const leavesReady = isBulk && (hasRoom || others.length > 0);
    const press = this.bestFor(task, leavesReady ? others : [...this.idle.keys()]);
    if (!press) return this.start();
    const leavesIt = owed > 0 || (this.isAtWork(lane) && this.isLastForOther(press, lane));
    if (leavesIt && hasRoom) return this.start();
    this.wake(press);
    return press;
  }

  /** Of those that have had such a task, the one that is ready for the fewest others. */
  private bestFor(task: Task, idle: ChildProcess[]): ChildProcess | undefined {
    const costOf = (press: ChildProcess) => {
      const tasks = this.uses.get(press)?.tasks;
      return tasks?.has(task) ? tasks.size : Number.MAX_SAFE_INTEGER;
    };
    // Among equals the last to finish, so that a press which is not needed runs out its idle time.
    return idle.reverse().sort((one, other) => costOf(one) - costOf(other))[0];
  }

  private needsBusyReadyPress(task: Task): boolean {
    return (
      PDF_TASKS.includes(task) &&
      [...this.running.keys()].some((press) => this.isKeptReady(press)) &&
      ![...this.idle.keys()].some((press) => this.uses.get(press)?.tasks.has(task))
    );
  }

  private isKeptReady(press: ChildProcess): boolean {
    return this.uses.get(press)?.tasks.has('warmUp') ?? false;
  }

  private isAtWork(lane: string): boolean {
    const atWork = [...this.running.keys()].filter((press) => !this.idle.has(press));
    return atWork.some((press) => this.uses.get(press)?.lane === lane);
  }

  private isLastForOther(press: ChildProcess, lane: string): boolean {
    const use = this.uses.get(press);
    if (!use || use.lane === lane) return false;
    return this.idle.size === 1 && performance.now() - use.at < ACTIVE_MS;
  }

  private retire(press: ChildProcess, lane: string): void {
    this.stop(press);
    this.owed.set(lane, (this.owed.get(lane) ?? 0) + 1);
  }

  private wake(press: ChildProcess): void {
    clearTimeout(this.idle.get(press));
    this.idle.delete(press);
  }

  private start(): ChildProcess {
    const { program, args } = this.rules;
    const press = spawn(process.execPath, [...NODE_FLAGS, fileURLToPath(program), ...args], {
      // It needs no secrets. The presses already fill the cores, so each keeps to one.
      env: { RAYON_NUM_THREADS: '1', TZ: 'UTC', PARENT_PID: String(process.pid) },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    if (press.pid !== undefined) lowerPriorityOf(press.pid);
    // A process that could not be started may have no pipes. Its `error` event follows.
    const pipes = (press.stdio as (Socket | null)[] | undefined) ?? [];
    // The pipe breaks only when the press ends, which is reported with the reason.
    const socket = pipes[PIPE_FD]?.on('error', () => undefined);
    if (socket) this.running.set(press, new MessagePipe(socket));
    press.on('error', () => this.stop(press)).on('exit', () => this.stop(press));
    // While it works, the time limit's timer keeps this process alive.
    press.unref();
    for (const pipe of pipes) pipe?.unref();
    return press;
  }

  private stop(press: ChildProcess): void {
    this.wake(press);
    this.running.delete(press);
    press.kill('SIGKILL');
  }

  private ask(press: ChildProcess, request: Request): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const pipe = this.running.get(press);
      let lastWords = '';
      const hear = (chunk: Buffer) => (lastWords += chunk.toString());
      let stderr = '';
      const hearError = (chunk: Buffer) =>
        (stderr = (stderr + chunk.toString()).slice(0, MAX_LOGGED_LENGTH));
      const finish = () => {
        clearTimeout(timer);
        pipe?.off('message', answered);
        press.off('close', crashed).off('error', crashed);
        press.stdout?.off('data', hear);
        press.stderr?.off('data', hearError);
      };
      const answered = (reply: Reply) => {
        finish();
        resolve(reply);
      };
      const fail = (why: string) => {
        finish();
        reject(new PressStopped(why));
      };
      const crashed = () => {
        // A press that cannot start exits with a code, and says why. A panic in Typst ends it by a
        // signal, and quotes the letter, which must stay out of the log.
        const { exitCode, signalCode } = press;
        if (!lastWords && !this.closed) {
          log.warn({ exitCode, signalCode, ...(exitCode && { stderr }) }, 'renderer stopped');
        }
        fail(lastWords || 'The renderer stopped unexpectedly');
      };
      const { timeLimitMs } = this.rules;
      const timer = setTimeout(
        fail,
        timeLimitMs,
        `Rendering took over ${timeLimitMs / 1000} seconds`,
      );
      press.stdout?.on('data', hear);
      press.stderr?.on('data', hearError);
      press.on('close', crashed).on('error', crashed);
      pipe?.on('message', answered).send(request);
    });
  }
}
