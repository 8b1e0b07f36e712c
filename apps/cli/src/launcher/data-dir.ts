import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { lockHolderPid, acquireLock } from './lock.js';

/** Long enough for two starts at the same instant to settle which one runs. */
const LOCK_WAIT_MS = 500;

/** The folder that `sendonce start` keeps everything in. */
export class DataDir {
  constructor(readonly root: string) {}

  path(name: string): string {
    return join(this.root, name);
  }

  /** Makes the folder if need be, and holds it until this process ends. */
  async claim(): Promise<void> {
    try {
      const isNew = mkdirSync(this.root, { recursive: true, mode: 0o700 }) !== undefined;
      if (isNew) this.write('.gitignore', '*\n');
      mkdirSync(this.path('lock'), { recursive: true });
    } catch (error) {
      throw new Error(`Cannot write to DATA_DIR: ${(error as Error).message}`, { cause: error });
    }
    const release = await acquireLock(this.path('lock'), LOCK_WAIT_MS);
    if (!release) {
      throw new Error(
        `Sendonce is already running in ${this.root}: stop it, or set another DATA_DIR`,
      );
    }
    const removeDatabaseUrl = () => rmSync(this.path('database-url'), { force: true });
    removeDatabaseUrl();
    process.on('exit', () => {
      removeDatabaseUrl();
      release();
    });
  }

  /** Where the private database is listening, while a `sendonce start` holds the folder. */
  get databaseUrl(): string | undefined {
    return lockHolderPid(this.path('lock')) === undefined ? undefined : this.read('database-url');
  }

  saveDatabaseUrl(url: string): void {
    this.write('database-url', url);
  }

  folderUrl(name: string): string {
    mkdirSync(this.path(name), { recursive: true, mode: 0o700 });
    return pathToFileURL(this.path(name)).href;
  }

  read(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  /** Owner-only, and whole or not at all. */
  write(name: string, content: string): void {
    const draft = this.path(`${name}.new`);
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    renameSync(draft, this.path(name));
  }
}
