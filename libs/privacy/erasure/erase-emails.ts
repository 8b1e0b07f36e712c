import { cancelUnmarked, requeueClaimed } from '#handover';
import { queueErasures } from '../retention/sql/pending-removals.js';
import type { Address } from './address.js';
import { eraseContent } from './erase-content.js';
import { ERASED } from './erasure.dto.js';
import type { Job } from './job.js';
import { deleteKeysIfExpired, lockEmails, readdressEmails } from './sql/readdress-emails.js';
import { withoutAddress } from './without-address.js';

const EMAILS_PER_COMMIT = 500;

const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

/** Gives the emails that it had to leave, as they are being handed over. */
export async function eraseEmails(job: Job, address: Address, ids: string[]): Promise<string[]> {
  const held = [];
  for (let start = 0; start < ids.length; start += EMAILS_PER_COMMIT) {
    held.push(...(await eraseSome(job, address, ids.slice(start, start + EMAILS_PER_COMMIT))));
  }
  return held;
}

const eraseSome = ({ db, accountId, report }: Job, address: Address, ids: string[]) =>
  db.transaction(async (tx) => {
    const locked = await lockEmails(tx, ids);
    const free = locked.filter(({ state }) => state !== 'handing_over');
    const emails = free.map((email) => withoutAddress(email, address));
    const finishing = emails.filter(({ othersWait }) => othersWait);
    const finished = emails.filter(({ othersWait }) => !othersWait);

    await readdressEmails(tx, emails);
    // A worker that holds one has the old envelope in memory. Both take its lease away.
    await cancelUnmarked(tx, idsOf(finished), ERASED);
    await requeueClaimed(tx, idsOf(finishing), 'A recipient was erased');
    await queueErasures(tx, finishing);
    await eraseContent(tx, finished);

    const keys = free.flatMap(({ idempotencyKey: key }) =>
      key && address.isWithin(key) ? [key] : [],
    );
    report.keysKept += await deleteKeysIfExpired(tx, accountId, keys);
    report.emails += emails.length;
    report.emailsFinishing += finishing.length;
    report.stopped += emails.filter(({ stopped }) => stopped).length;
    return idsOf(locked.filter(({ state }) => state === 'handing_over'));
  });
