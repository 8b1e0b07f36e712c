import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { lockHolderPid, acquireLock } from './lock.js';

/** Long enough for two starts at the same instant to settle which one runs. */
const LOCK_WAIT_MS = 500;

const DESTINATIONS_FILE = 'destinations.json';

/** Where a channel's mail goes: `folder` until it has run with its URL, and `live` for ever after. */
export type Destinations = Record<'email' | 'print', 'folder' | 'live'>;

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

  /** Undefined for a folder that version 0.1.0 made. */
  get destinations(): Destinations | undefined {
    const saved = this.readJson(DESTINATIONS_FILE, 'delete it to have it worked out again');
    const read = (channel: string) => (saved?.[channel] === 'folder' ? 'folder' : 'live');
    return saved && { email: read('email'), print: read('print') };
  }

  saveDestinations(destinations: Destinations): void {
    this.write(DESTINATIONS_FILE, JSON.stringify(destinations, null, 2) + '\n');
  }

  /** Call before the private database is made, as one with no record passes for 0.1.0's. */
  noteDestinationsIfNew(): void {
    if (existsSync(this.path('postgres')) || this.destinations) return;
    this.saveDestinations({ email: 'folder', print: 'folder' });
  }

  /** Makes it if need be. */
  folder(name: string): string {
    mkdirSync(this.path(name), { recursive: true, mode: 0o700 });
    return this.path(name);
  }

  folderUrl(name: string): string {
    return pathToFileURL(this.folder(name)).href;
  }

  read(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  /** `remedy` is what to do if the file is damaged. */
  readJson(name: string, remedy: string): Record<string, unknown> | undefined {
    const text = this.read(name);
    try {
      return text === undefined ? undefined : (JSON.parse(text) as Record<string, unknown>);
    } catch {
      throw new Error(`${this.path(name)} is not valid JSON: ${remedy}`);
    }
  }

  /** Owner-only, and whole or not at all. */
  write(name: string, content: string): void {
    const draft = this.path(`${name}.new`);
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    renameSync(draft, this.path(name));
  }
}
