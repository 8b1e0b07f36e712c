import type { Piscina } from 'piscina';
import { liveAccountOf } from '#platform/ids';
import { log } from '#platform/logging';
import { FairSemaphore } from './fair-semaphore.js';

const THREADS = 3;
const IDLE_MS = 30_000;
const MAX_HEAP_MB = 512;

type Tasks<T> = Record<keyof T, (input: never) => unknown>;

/**
 * Runs steps that are too long for the event loop on other threads. An account and its test mode get one
 * at a time, so that another account finds one free. There are none until they are needed.
 */
export class ThreadPool<T extends Tasks<T>> {
  private readonly turns = new FairSemaphore(THREADS, { perLane: 1 });
  private pool?: Promise<Piscina>;

  /** `program` is a module that exports the tasks. */
  constructor(private readonly program: URL) {}

  /**
   * A Buffer crosses as a plain Uint8Array, either way. Those in `moved` are not copied, and are left
   * empty. Work that is abandoned before its turn is not begun.
   */
  run<Name extends keyof T & string>(
    accountId: string,
    name: Name,
    input: Parameters<T[Name]>[0],
    { moved = [], signal }: { moved?: Buffer[]; signal?: AbortSignal } = {},
  ): Promise<Awaited<ReturnType<T[Name]>>> {
    type Result = Awaited<ReturnType<T[Name]>>;
    const transferList = moved.map(({ buffer }) => buffer as ArrayBuffer);
    return this.turns.take<Result>(liveAccountOf(accountId), async (): Promise<Result> => {
      signal?.throwIfAborted();
      const pool = await (this.pool ??= this.start());
      return (await pool.run(input, { name, transferList })) as Result;
    });
  }

  private async start(): Promise<Piscina> {
    const { Piscina } = await import('piscina');
    const pool = new Piscina({
      filename: this.program.href,
      minThreads: 0,
      maxThreads: THREADS,
      idleTimeout: IDLE_MS,
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
      // A thread that blocks while it is idle never collects its garbage.
      atomics: 'disabled',
    });
    // The failure of a thread that has a task goes to that task instead.
    return pool.on('error', (err) => log.warn({ err }, 'an idle thread failed'));
  }
}

/** A Buffer that crosses to another thread arrives as a plain array of bytes. */
export const bufferOf = ({ buffer, byteOffset, length }: Uint8Array) =>
  Buffer.from(buffer, byteOffset, length);
