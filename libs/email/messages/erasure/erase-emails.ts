import { cancelUnmarked, lockHandovers, requeueClaimed } from '#handover';
import { mapInTurns } from '#platform/concurrency';
import { ERASED, type Database, type Sql, type Transaction } from '#platform/database';
import { removeReportedWords } from '../reported/remove-words.js';
import { queueErasures } from '../retention/sql/pending-removals.js';
import type { AddressMatcher } from './address-matcher.js';
import { eraseContent } from './erase-content.js';
import { redactContent } from './redact-content.js';
import { readAddressedEmails, readdressEmails } from './sql/readdress-emails.js';
import { withoutAddress } from './without-address.js';

export interface EmailErasure {
  address: AddressMatcher;
  /** Removes the content of emails that also went to other people. */
  includeShared: boolean;
}

const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

function countsOf(emails: ReturnType<typeof withoutAddress>[]) {
  const count = (isCounted: Parameters<typeof emails.filter>[0]) => emails.filter(isCounted).length;
  return {
    emails: emails.length,
    emailsFromThem: count(({ ofAuthor }) => ofAuthor),
    emailsShared: count(({ keepsContent }) => keepsContent),
    emailsFinishing: count(({ keepsContent, othersWait }) => othersWait && !keepsContent),
    stopped: count(({ stopped }) => stopped),
  };
}

/** What `eraseEmails` would count, with nothing changed or locked. */
export async function previewEmailErasure(
  sql: Sql,
  accountId: string,
  erasure: EmailErasure,
  ids: string[],
) {
  const emails = await readAddressedEmails(sql, ids);
  return countsOf(await mapInTurns(accountId, emails, (email) => withoutAddress(email, erasure)));
}

/**
 * Takes the address off one group from `findEmailsNaming`, in one commit. Gives what it changed, and
 * the emails that it had to leave because they are being handed over.
 */
export const eraseEmails = (
  db: Database,
  accountId: string,
  erasure: EmailErasure,
  ids: string[],
) => db.transaction((tx) => eraseTogether(tx, accountId, erasure, ids));

async function eraseTogether(
  tx: Transaction,
  accountId: string,
  erasure: EmailErasure,
  ids: string[],
) {
  // Two statements, so that the second sees an erasure that the first had to wait for.
  await lockHandovers(tx, ids);
  const locked = await readAddressedEmails(tx, ids);
  const free = locked.filter(({ state }) => state !== 'handing_over');
  const emails = await mapInTurns(accountId, free, (email) => withoutAddress(email, erasure));
  const finishing = emails.filter(({ othersWait }) => othersWait);
  const finished = emails.filter(({ othersWait }) => !othersWait);
  const losesContent = ({ keepsContent }: (typeof emails)[number]) => !keepsContent;

  await readdressEmails(tx, emails);
  await removeReportedWords(tx, idsOf(emails));
  // A worker that has claimed one has the old envelope in memory, so both of these end its lease.
  await cancelUnmarked(tx, idsOf(finished), ERASED);
  await requeueClaimed(tx, idsOf(finishing), 'A recipient was erased');
  await queueErasures(tx, finishing.filter(losesContent));
  await eraseContent(tx, finished.filter(losesContent));
  await redactContent(tx, idsOf(emails.filter((one) => !losesContent(one))), erasure.address);

  const handingOver = idsOf(locked.filter(({ state }) => state === 'handing_over'));
  return { counts: countsOf(emails), handingOver };
}
