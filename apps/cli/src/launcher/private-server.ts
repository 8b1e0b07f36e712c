import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Child } from './child.js';
import { freePort } from './free-port.js';
import { runningPid, writePidFile } from './pid-file.js';

const LEFTOVER_GRACE_MS = 30_000;

/** A password-protected server on loopback, with all its files in one folder. */
export abstract class PrivateServer {
  abstract readonly name: string;
  abstract readonly url: string;
  protected abstract readonly stopSignal: NodeJS.Signals;
  /** Chosen at the first start and kept, so that clients find it again after a restart. */
  port = 0;
  child?: Child;

  constructor(
    protected readonly folder: string,
    protected readonly password: string,
  ) {}

  /** Finds the program and makes the folder ready for it. */
  protected abstract prepare(): Promise<void>;
  protected abstract spawn(log: number): Child;

  async start(): Promise<this> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const pidFile = join(this.folder, 'server.pid');
    await this.stopLeftover(pidFile);
    await this.prepare();
    this.port ||= await freePort();

    const logFile = join(this.folder, 'server.log');
    const log = openSync(logFile, 'w', 0o600);
    const child = (this.child = this.spawn(log));
    closeSync(log);
    if (child.process.pid !== undefined) writePidFile(pidFile, child.process.pid);

    for (;;) {
      const output = readFileSync(logFile, 'utf8');
      if (/ready to accept connections/i.test(output)) return this;
      if (!child.running) {
        const reason = /FATAL:\s*(.*)/.exec(output)?.[1] ?? (await child.ended);
        throw new Error(`${this.name} did not start: ${reason} (see ${logFile})`);
      }
      await sleep(15);
    }
  }

  async stop(): Promise<void> {
    await this.child?.stop();
  }

  /** A launcher that was killed may have left this server running, or still shutting down. */
  private async stopLeftover(pidFile: string): Promise<void> {
    const deadline = Date.now() + LEFTOVER_GRACE_MS;
    for (let pid = runningPid(pidFile); pid !== undefined; pid = runningPid(pidFile)) {
      try {
        process.kill(pid, Date.now() < deadline ? this.stopSignal : 'SIGKILL');
        process.kill(pid, 'SIGCONT');
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
      await sleep(100);
    }
  }
}
