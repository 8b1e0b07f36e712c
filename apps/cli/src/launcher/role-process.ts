import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { STOP_LIMIT_MS } from '../exit.js';
import { Child } from './child.js';
import { stopLeftover, writePidFile } from './pid-file.js';

const MAIN = fileURLToPath(new URL('../main.js', import.meta.url));

/** `sendonce api` or `sendonce worker`, as a process of its own. */
export class RoleProcess {
  child?: Child;
  url?: string;
  env: NodeJS.ProcessEnv = {};

  constructor(
    readonly name: 'api' | 'worker',
    private readonly pidFile: string,
  ) {}

  stopLeftover(): Promise<void> {
    return stopLeftover(this.pidFile, 'SIGTERM');
  }

  async start(): Promise<void> {
    // With PORT=0, a restart must come back on the port that the banner gave.
    const port = this.name === 'api' && this.url ? new URL(this.url).port : '';
    const env = port ? { ...this.env, PORT: port } : this.env;
    const child = (this.child = new Child(process.execPath, [MAIN, this.name], {
      env,
      stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
    }));
    if (child.process.pid !== undefined) writePidFile(this.pidFile, child.process.pid);

    // Held back until it is ready, so that a failure to start is reported once, by the launcher.
    let startupErrors = '';
    const collect = (text: string) => (startupErrors += text);
    child.process.stderr?.setEncoding('utf8').on('data', collect);
    const ready = await Promise.race([
      once(child.process, 'message') as Promise<[{ url?: string }]>,
      once(child.process, 'close').then(() => undefined),
    ]);
    if (!ready) {
      const reason = /^sendonce: (.*)/ms.exec(startupErrors)?.[1];
      throw new Error(
        reason ?? `The ${this.name} did not start (${await child.ended}). ${startupErrors}`,
      );
    }
    this.url = ready[0].url;
    process.stderr.write(startupErrors);
    child.process.stderr
      ?.off('data', collect)
      .on('data', (text: string) => process.stderr.write(text));
  }

  async stop(): Promise<void> {
    await this.child?.stop(STOP_LIMIT_MS);
  }
}
