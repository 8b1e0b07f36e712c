import { execFileSync, type StdioOptions } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Child } from './child.js';
import { LOOPBACK } from './free-port.js';
import { PrivateServer } from './private-server.js';
import { findOrInstall, POSTGRES } from './programs.js';
import { unprivilegedUser } from './user.js';

const SETTINGS = {
  listen_addresses: LOOPBACK,
  // A socket's path is limited to about 100 bytes, and DATA_DIR is not.
  unix_socket_directories: '',
  // Statements and their details hold addresses and keys, so they stay out of the log.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
  // Keys and addresses are inserted at random places in their indexes, which is slow once those
  // outgrow the defaults. Both are upper limits, which a small database does not reach.
  shared_buffers: '512MB',
  max_wal_size: '4GB',
};

export class PrivatePostgres extends PrivateServer {
  readonly name = 'Postgres';
  protected readonly stopSignal = 'SIGINT';
  private readonly user = unprivilegedUser();
  private program = '';

  constructor(
    folder: string,
    private readonly settings: Record<string, string> = {},
  ) {
    super(folder);
  }

  get url(): string {
    return `postgres://sendonce:${this.password}@${LOOPBACK}:${this.port}/postgres`;
  }

  protected async prepare(): Promise<void> {
    const versionFile = join(this.folder, 'data', 'PG_VERSION');
    const exists = fs.existsSync(versionFile);
    const major = exists ? Number(fs.readFileSync(versionFile, 'utf8')) : undefined;
    this.program ||= await findOrInstall(POSTGRES, { major, user: this.user });
    this.chownToServerUser(this.folder);
    if (!exists) await this.initialize();
    this.password = fs.readFileSync(join(this.folder, 'password'), 'utf8');
    // The server that wrote this file has ended, but Postgres would refuse to start if another
    // process had since been given its id.
    fs.rmSync(join(this.folder, 'data', 'postmaster.pid'), { force: true });
  }

  protected spawn(log: number): Child {
    const settings = Object.entries({ ...SETTINGS, ...this.settings, port: this.port });
    const args = settings.flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    return this.run(this.program, ['-D', this.pathForServer('data'), ...args], log);
  }

  /** Made under another name, so that an interrupted first run leaves no half-made database. */
  private async initialize(): Promise<void> {
    const draft = join(this.folder, 'draft');
    fs.rmSync(draft, { recursive: true, force: true, maxRetries: 10 });
    const passwordFile = join(this.folder, 'password');
    fs.writeFileSync(passwordFile, this.password, { mode: 0o600, flush: true });
    this.chownToServerUser(passwordFile);

    const args = [
      `--pgdata=${this.pathForServer('draft')}`,
      `--pwfile=${this.pathForServer('password')}`,
      '--username=sendonce',
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
      // The C locale alone would not fold the case of "É" in a search.
      `--lc-ctype=${process.platform === 'linux' ? 'C' : 'en_US'}.UTF-8`,
      ...(this.settings.fsync === 'off' ? ['--no-sync'] : []),
    ];
    const initdb = this.run(join(dirname(this.program), 'initdb'), args, 'pipe');
    initdb.process.stdout?.resume();
    const errors = initdb.process.stderr ? await text(initdb.process.stderr) : '';
    const ended = await initdb.ended;
    if (initdb.process.exitCode !== 0) {
      throw new Error(`Cannot create the database: ${errors.split('\n')[0] || ended}`);
    }
    fs.renameSync(draft, join(this.folder, 'data'));
  }

  private chownToServerUser(path: string): void {
    if (!this.user || fs.statSync(path).uid === this.user.uid) return;
    execFileSync('chown', ['-R', `${this.user.uid}:${this.user.gid}`, path]);
  }

  /**
   * Postgres's user may not pass through the folders above its own (DATA_DIR is owner-only, and so
   * is /root), so it reaches that folder through a descriptor that root opened.
   */
  private pathForServer(name: string): string {
    return join(this.user ? '/proc/self/fd/3' : this.folder, name);
  }

  private run(program: string, args: string[], output: number | 'pipe'): Child {
    const folder = fs.openSync(this.folder, 'r');
    const stdio: StdioOptions = ['ignore', output, output, folder];
    const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
    const { user, stopSignal } = this;
    const child = new Child(program, args, { ...user, cwd: '/', env, stdio, stopSignal });
    fs.closeSync(folder);
    return child;
  }
}
