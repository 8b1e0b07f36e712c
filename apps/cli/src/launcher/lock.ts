import { randomInt, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningPid, writePidFile } from './pid-file.js';

const claimsIn = (folder: string) =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

export const holderOf = (folder: string, except?: string) =>
  claimsIn(folder)
    .filter((claim) => claim !== except)
    .map(runningPid)
    .find((pid) => pid !== undefined);

/**
 * Takes a lock that dies with its holder, and gives the function that releases it, or undefined if
 * it stays taken. Each contender writes its own claim and then looks for others, so taking over
 * from a dead holder cannot race.
 */
export async function lock(folder: string, waitMs: number): Promise<(() => void) | undefined> {
  mkdirSync(folder, { recursive: true });
  const claim = join(folder, randomUUID());
  const release = () => rmSync(claim, { force: true });
  const deadline = Date.now() + waitMs;
  do {
    writePidFile(claim, process.pid);
    if (holderOf(folder, claim) === undefined) return release;
    release();
    await sleep(randomInt(20, 150));
  } while (Date.now() < deadline);
  return undefined;
}
