import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';

interface ChildOptions extends SpawnOptions {
  /** The signal that asks this program to finish cleanly. */
  stopSignal?: NodeJS.Signals;
}

/**
 * A program that cannot outlive this process. It has its own process group, so that Ctrl-C reaches
 * only the launcher, which then stops everything in order.
 */
export class Child {
  readonly process: ChildProcess;
  /** Says how it ended, such as "exit code 1" or "SIGKILL". */
  readonly ended: Promise<string>;
  running = true;
  private readonly stopSignal: NodeJS.Signals;

  constructor(command: string, args: string[], options: ChildOptions) {
    this.stopSignal = options.stopSignal ?? 'SIGTERM';
    this.process = spawn(command, args, { ...options, detached: true });
    const { pid } = this.process;
    const cancelWatch = pid === undefined ? undefined : stopWhenThisProcessDies(pid);
    this.ended = new Promise<string>((resolve) => {
      this.process.on('error', (error) => resolve(error.message));
      this.process.on('exit', (code, signal) => resolve(signal ?? `exit code ${String(code)}`));
    }).finally(() => {
      this.running = false;
      cancelWatch?.();
    });
  }

  async stop(graceMs = 30_000): Promise<void> {
    this.process.kill(this.stopSignal);
    this.process.kill('SIGCONT');
    const timer = setTimeout(() => this.process.kill('SIGKILL'), graceMs);
    await this.ended;
    clearTimeout(timer);
  }
}

/**
 * Stops the process group `pid` if this process dies, and gives a function that cancels this. No
 * handler of ours runs on SIGKILL, but our pipes close, so a shell waits on one and sends the signal.
 * It sends SIGTERM, on which Postgres waits for its clients, so a worker can record its last outcome.
 */
function stopWhenThisProcessDies(pid: number): () => void {
  const script = `read -r line || { kill -s TERM -- -${pid}; kill -s CONT -- -${pid}; }`;
  const shell = spawn('/bin/sh', ['-c', script], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.stdin.on('error', () => undefined);
  shell.unref();
  return () => void shell.stdin.end('\n');
}
