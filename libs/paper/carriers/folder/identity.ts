import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Notes } from '../carrier.js';
import { syncFolder, unless, writeDurably } from './files.js';

/** An operator makes this file to say that the folder is the right one, as it is now. */
const CONSENT = '.use-this-folder';

const NOT_THE_SAME =
  'The print folder is not the one that earlier batches went to, so letters are held: a share is not mounted, or its .staging was removed. ' +
  `Put it back or, if letters should go to the folder as it is now, create an empty file named ${CONSENT} in it`;

/** Tells a print folder from another at the same path, such as the bare mount point of its share. */
export class FolderIdentity {
  constructor(
    private readonly folder: string,
    private readonly staging: string,
  ) {}

  /** Kept in staging, so that wiping the staged files also changes the identity. */
  read(): Promise<string | undefined> {
    return unless('ENOENT', readFile(join(this.staging, 'identity', 'id'), 'utf8'));
  }

  /** Sets up a path that was never used. Throws, creating nothing, if the folder has changed since. */
  async confirm(notes: Notes): Promise<string> {
    const note = `identity of ${this.folder}`;
    const known = await notes.get(note);
    // Used up even when it is not needed, or it would excuse some later loss.
    const consent = rm(join(this.folder, CONSENT)).then(() => true);
    const consented = await unless('ENOENT', consent);
    const found = await this.read();
    if (known !== undefined && found === known) return known;
    if (known !== undefined && !consented) throw new Error(NOT_THE_SAME);

    const identity = found ?? (await this.establish());
    await notes.set(note, identity);
    return identity;
  }

  /** Renaming onto a folder that has a file fails, so of racing workers one names the identity. */
  private async establish(): Promise<string> {
    const identity = randomUUID();
    const draft = join(this.staging, `identity-${identity}`);
    await mkdir(draft, { recursive: true });
    try {
      await writeDurably(join(draft, 'id'), identity);
      await syncFolder(draft);
      await rename(draft, join(this.staging, 'identity'));
      await syncFolder(this.staging);
      await syncFolder(this.folder);
      return identity;
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      const winner = await this.read();
      if (winner === undefined) throw error;
      return winner;
    }
  }
}
