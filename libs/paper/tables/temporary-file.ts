import { randomUUID } from 'node:crypto';
import { open, unlink, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '#platform/errors';
import { log } from '#platform/logging';
import { MB } from '#platform/units';

/** Uploads wait on disk for their turn, and one account's must leave room for another's. */
const MAX_OWNER_MEGABYTES = 400;
const RETRY = { retryAfterSeconds: 10 };

const bytesByOwner = new Map<string, number>();

/** The upload cannot be stored just now. */
export class NoRoom extends Refusal {}

/**
 * A file in the temporary folder whose name is removed before anything is written to it. The system
 * frees it when it is closed or the process dies, so no list of people is ever left on disk.
 */
export class TemporaryFile {
  bytes = 0;
  /** What it counts as in its owner's total: its bytes, or more if they are expected. */
  private counted = 0;
  private opened?: FileHandle;
  private isClosed = false;

  constructor(private readonly owner: string) {}

  async handle(): Promise<FileHandle> {
    if (this.opened) return this.opened;
    const path = join(tmpdir(), `sendonce-upload-${randomUUID()}`);
    this.opened = await open(path, 'wx+', 0o600).catch(refuse);
    await unlink(path).catch(refuse);
    return this.opened;
  }

  /** Takes room for what is to come. Without that, many uploads at once would all be refused partway. */
  expect(bytes: number): void {
    // The reader of a form that was refused may still have a chunk in hand.
    if (this.isClosed) throw new Error('The temporary file is closed');
    const wanted = Math.max(bytes, this.bytes);
    const others = (bytesByOwner.get(this.owner) ?? 0) - this.counted;
    if (others + wanted > MAX_OWNER_MEGABYTES * MB) {
      const message = `The account's uploads in progress are over the limit of ${MAX_OWNER_MEGABYTES} MB. Retry when one has ended.`;
      throw new NoRoom(429, 'rate_limit_exceeded', message, RETRY);
    }
    this.countAs(wanted);
  }

  async append(chunk: Buffer): Promise<void> {
    this.expect(Math.max(this.counted, this.bytes + chunk.length));
    this.bytes += chunk.length;
    await (await this.handle()).appendFile(chunk).catch(refuse);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.countAs(0);
    await this.opened?.close();
  }

  private countAs(bytes: number): void {
    const total = (bytesByOwner.get(this.owner) ?? 0) - this.counted + bytes;
    this.counted = bytes;
    if (total > 0) bytesByOwner.set(this.owner, total);
    else bytesByOwner.delete(this.owner);
  }
}

function refuse(error: NodeJS.ErrnoException): never {
  log.error({ err: error, folder: tmpdir() }, 'an upload could not be stored');
  const isFull = error.code === 'ENOSPC' || error.code === 'EDQUOT';
  const message = `The upload was not stored, as the server's temporary folder ${isFull ? 'is full' : 'cannot be written to'}. Retry later.`;
  throw new NoRoom(503, 'application_error', message, RETRY);
}
