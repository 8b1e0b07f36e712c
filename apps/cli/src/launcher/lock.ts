import { randomInt, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningPid, writePidFile } from './pid-file.js';

const claimsIn = (folder: string) =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

export const lockHolderPid = (folder: string, except?: string) =>
  claimsIn(folder)
    .filter((claim) => claim !== except)
    .map(runningPid)
    .find((pid) => pid !== undefined);

/**
 * Gives the function that releases the lock, or undefined if it is still taken after `waitMs`. The
 * lock is free once its holder has ended. Each contender writes its own claim and then looks for
 * others: with one shared file, two contenders could both replace a dead holder's.
 */
export async function acquireLock(
  folder: string,
  waitMs: number,
): Promise<(() => void) | undefined> {
  mkdirSync(folder, { recursive: true });
  const claim = join(folder, randomUUID());
  const release = () => rmSync(claim, { force: true });
  const deadline = Date.now() + waitMs;
  do {
    writePidFile(claim, process.pid);
    if (lockHolderPid(folder, claim) === undefined) return release;
    release();
    await sleep(randomInt(20, 150));
  } while (Date.now() < deadline);
  return undefined;
}
