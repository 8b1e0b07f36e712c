import { randomBytes } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Child } from './child.js';
import { freePort } from './free-port.js';
import { stopLeftover, writePidFile } from './pid-file.js';

/** A password-protected server on loopback, with all its files in one folder. */
export abstract class PrivateServer {
  abstract readonly name: string;
  abstract readonly url: string;
  protected abstract readonly stopSignal: NodeJS.Signals;
  /** Chosen at the first start and kept, so that clients find it again after a restart. */
  protected port = 0;
  child?: Child;
  protected password = randomBytes(24).toString('hex');

  constructor(protected readonly folder: string) {}

  /** Finds the program and makes the folder ready for it. */
  protected abstract prepare(): Promise<void>;
  protected abstract spawn(log: number): Child;

  async start(): Promise<this> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const pidFile = join(this.folder, 'server.pid');
    await stopLeftover(pidFile, this.stopSignal);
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
}
