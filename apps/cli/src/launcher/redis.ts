import { Child } from './child.js';
import { LOOPBACK } from './free-port.js';
import { PrivateServer } from './private-server.js';
import { findOrInstall, REDIS } from './programs.js';

/** Keeps nothing on disk: whatever Redis holds is rebuilt from Postgres. */
export class PrivateRedis extends PrivateServer {
  readonly name = 'Redis';
  protected readonly stopSignal = 'SIGTERM';
  private program = '';

  get url(): string {
    return `redis://:${this.password}@${LOOPBACK}:${this.port}`;
  }

  protected async prepare(): Promise<void> {
    this.program ||= await findOrInstall(REDIS);
  }

  protected spawn(log: number): Child {
    // Settings go through standard input, as any user can read a process's arguments.
    const child = new Child(this.program, ['-'], {
      cwd: this.folder,
      env: { LC_ALL: 'C' },
      stdio: ['pipe', log, log],
      stopSignal: this.stopSignal,
    });
    child.process.stdin?.on('error', () => undefined).end(`
      bind ${LOOPBACK}
      port ${this.port}
      requirepass ${this.password}
      maxmemory-policy noeviction
      save ""
    `);
    return child;
  }
}
