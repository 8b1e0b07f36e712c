import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Child, freePort } from '../../dist/apps/cli/src/launcher/index.js';
import { Controlled } from './controlled.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = `${ROOT}bin/sendonce.js`;

// Nothing else is inherited, so a developer's own DATABASE_URL or SMTP_URL never reaches a test.
const { PATH, HOME, TMPDIR, XDG_CACHE_HOME, NODE_V8_COVERAGE } = process.env;
const INHERITED = { PATH, HOME, TMPDIR, XDG_CACHE_HOME, NODE_V8_COVERAGE };

/** Starts a program, and collects what it writes in `stdout` and `stderr`. */
export function launch([program, ...args], { env, ...options } = {}) {
  const child = new Child(program, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
    env: { ...INHERITED, ...env },
  });
  for (const stream of ['stdout', 'stderr']) {
    child[stream] = '';
    child.process[stream].setEncoding('utf8').on('data', (text) => (child[stream] += text));
  }
  return child;
}

export async function run(command, options) {
  const child = launch(command, options);
  const [code] = await once(child.process, 'close');
  return { code, stdout: child.stdout, stderr: child.stderr };
}

export const cli = (args, env) => run([process.execPath, BIN, ...args], { env });

/** `sendonce api` or `sendonce worker`, as a real process. */
export class App extends Controlled {
  /** Every JSON line it has logged, across restarts. */
  logs = [];

  constructor(role, env) {
    super();
    Object.assign(this, { role, env });
  }

  /** All that the latest process has written. */
  get output() {
    return this.child.stdout + this.child.stderr;
  }

  async start(env = {}) {
    Object.assign(this.env, env);
    if (this.role === 'api') this.env.PORT ??= await freePort();
    const stdio = ['ignore', 'pipe', 'pipe', 'ipc'];
    const child = launch([process.execPath, BIN, this.role], { env: this.env, stdio });
    this.child = child;
    createInterface(child.process.stdout).on('line', (line) => this.#record(line));
    if (process.env.TEST_LOGS) {
      for (const stream of ['stdout', 'stderr']) child.process[stream].pipe(process.stderr);
    }
    const [ready] = await Promise.race(['message', 'close'].map((at) => once(child.process, at)));
    if (!child.running) throw new Error(`The ${this.role} did not start:\n${this.output}`);
    this.url = ready.url;
    return this;
  }

  #record(line) {
    try {
      this.logs.push(JSON.parse(line));
    } catch {
      this.logs.push({ msg: line });
    }
  }
}
