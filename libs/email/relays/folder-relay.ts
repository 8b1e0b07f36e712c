import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MarkRefused } from '#handover';
import { messageOf } from '#platform/errors';
import { newId } from '#platform/ids';
import type { Attempt, Outgoing, Relay } from './relay.js';

/** Captures mail as .eml files, for development. Every hand-over makes a new file, as a relay would. */
export class FolderRelay implements Relay {
  constructor(private readonly folder: string) {}

  async send(
    outgoing: Pick<Outgoing, 'to' | 'message' | 'signature' | 'beforeDot'>,
  ): Promise<Attempt> {
    const file = `${newId()}.eml`;
    const staged = join(this.folder, '.staging', file);
    try {
      await mkdir(join(this.folder, '.staging'), { recursive: true });
      await writeFile(staged, [outgoing.signature ?? '', outgoing.message], { flush: true });
      await outgoing.beforeDot(outgoing.to, {});
      await rename(staged, join(this.folder, file));
      const reply = `Captured as ${file}, not sent`;
      return { ending: 'accepted', relayMessageId: file, reply, refused: {} };
    } catch (error) {
      await rm(staged, { force: true }).catch(() => undefined);
      const ending = error instanceof MarkRefused ? 'withheld' : 'interrupted';
      return { ending, reply: messageOf(error), refused: {} };
    }
  }

  outage(): undefined {
    return undefined;
  }

  silentMs(): number {
    return 0;
  }

  close(): void {
    // Nothing is held open.
  }
}
