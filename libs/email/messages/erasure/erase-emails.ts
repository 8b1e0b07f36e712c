import { cancelUnmarked, requeueClaimed } from '#handover';
import { eraseExpiredKeys } from '#idempotency';
import { ERASED, type Database, type Transaction } from '#platform/database';
import { removeReportedWords } from '../reported/remove-words.js';
import { queueErasures } from '../retention/sql/pending-removals.js';
import type { AddressMatcher } from './address-matcher.js';
import { eraseContent } from './erase-content.js';
import { lockEmails, readdressEmails } from './sql/readdress-emails.js';
import { withoutAddress } from './without-address.js';

const EMAILS_PER_COMMIT = 500;

const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

/**
 * Takes the address off these emails. Gives, for each commit, what it changed and the emails that
 * it had to leave because they are being handed over.
 */
export async function eraseEmails(
  db: Database,
  accountId: string,
  address: AddressMatcher,
  ids: string[],
) {
  const commits = [];
  for (let start = 0; start < ids.length; start += EMAILS_PER_COMMIT) {
    const some = ids.slice(start, start + EMAILS_PER_COMMIT);
    commits.push(await db.transaction((tx) => eraseTogether(tx, accountId, address, some)));
  }
  return commits;
}

async function eraseTogether(
  tx: Transaction,
  accountId: string,
  address: AddressMatcher,
  ids: string[],
) {
  const locked = await lockEmails(tx, ids);
  const free = locked.filter(({ state }) => state !== 'handing_over');
  const emails = free.map((email) => withoutAddress(email, address));
  const finishing = emails.filter(({ othersWait }) => othersWait);
  const finished = emails.filter(({ othersWait }) => !othersWait);

  await readdressEmails(tx, emails);
  await removeReportedWords(tx, idsOf(emails));
  // A worker that has claimed one has the old envelope in memory, so both of these end its lease.
  await cancelUnmarked(tx, idsOf(finished), ERASED);
  await requeueClaimed(tx, idsOf(finishing), 'A recipient was erased');
  await queueErasures(tx, finishing);
  await eraseContent(tx, finished);

  const keys = free.flatMap(({ idempotencyKey: key }) =>
    key && address.isWithin(key) ? [key] : [],
  );
  const counts = {
    keysKept: await eraseExpiredKeys(tx, accountId, keys),
    emails: emails.length,
    emailsFinishing: finishing.length,
    stopped: emails.filter(({ stopped }) => stopped).length,
  };
  return { counts, handingOver: idsOf(locked.filter(({ state }) => state === 'handing_over')) };
}
