import { readdir, rename, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isId } from '#platform/ids';
import type { Answer, Carrier, Leftover, Parcel } from '../carrier.js';
import { syncFolder, unless, writeDurably } from './files.js';
import { FolderIdentity } from './identity.js';
import { manifestOf } from './manifest.js';

interface Evidence {
  /** The folder's identity when the files were staged. */
  identity: string;
  /** Their name in staging, without the extension. */
  staged: string;
}

const ANOTHER_FOLDER: Answer = {
  verdict: 'unknown',
  detail:
    'The batch was being published to a folder that this worker cannot see: another host, or a share that is not mounted',
};

/**
 * Publishes each batch to a folder that a print house empties, so a missing file proves nothing.
 * The staged copy is the evidence: it can be renamed only once, by whichever holder gets there.
 */
export class FolderCarrier implements Carrier<Evidence> {
  readonly name = 'folder';
  private readonly staging: string;
  private readonly identity: FolderIdentity;

  constructor(private readonly folder: string) {
    this.staging = join(folder, '.staging');
    this.identity = new FolderIdentity(resolve(folder), this.staging);
  }

  async send(parcel: Parcel<Evidence>): Promise<Answer> {
    const identity = await this.identity.confirm(parcel.notes);
    const { pdf, ...layout } = await parcel.render(parcel.letters);
    if (!pdf) return { verdict: 'taken' };

    const evidence = { identity, staged: `${parcel.batchId}.${parcel.token}` };
    const path = join(this.staging, evidence.staged);
    try {
      await writeDurably(`${path}.pdf`, pdf);
      await writeDurably(`${path}.json`, await manifestOf(parcel, pdf, layout));
      await syncFolder(this.staging);
      if ((await this.identity.read()) !== identity)
        throw new Error('The print folder has changed');
    } catch (error) {
      // No mark names these yet, and on a full disk every attempt would leave more.
      await Promise.allSettled([rm(`${path}.pdf`), rm(`${path}.json`)]);
      throw error;
    }
    await parcel.mark(evidence);
    return this.publish(parcel.batchId, evidence);
  }

  async ask(parcel: Parcel<Evidence>, evidence: Evidence): Promise<Answer> {
    if ((await this.identity.read()) !== evidence.identity) return ANOTHER_FOLDER;
    if (await this.isStaged(`${evidence.staged}.pdf`)) await parcel.mark(evidence);
    return this.publish(parcel.batchId, evidence);
  }

  async leftovers(): Promise<Leftover[]> {
    const names = (await unless('ENOENT', readdir(this.staging))) ?? [];
    return names.flatMap((name) => {
      const [batchId] = name.split('.');
      const remove = () => rm(join(this.staging, name), { force: true });
      return isId(batchId) ? [{ batchId, remove }] : [];
    });
  }

  private async publish(batchId: string, { identity, staged }: Evidence): Promise<Answer> {
    // The manifest goes second, as the sign that the PDF is there.
    for (const extension of ['pdf', 'json']) {
      const name = `${staged}.${extension}`;
      try {
        await rename(join(this.staging, name), join(this.folder, `${batchId}.${extension}`));
      } catch (error) {
        if (await this.isStaged(name)) throw error;
        // Gone from staging means published, but only in the folder where it was staged.
        if ((await this.identity.read()) !== identity) return ANOTHER_FOLDER;
      }
      await syncFolder(this.folder);
    }
    await syncFolder(this.staging);
    return { verdict: 'taken', detail: `Published as ${batchId}.pdf` };
  }

  private async isStaged(name: string): Promise<boolean> {
    return (await unless('ENOENT', stat(join(this.staging, name)))) !== undefined;
  }
}
