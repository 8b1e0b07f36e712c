import { findEmailsNaming, previewEmailErasure, type AddressMatcher } from '#email/messages';
import { countSuppressed, suppressionKeyOf } from '#email/suppressions';
import { findKeysHolding } from '#idempotency';
import { countLettersHolding, findLettersTo } from '#paper/campaigns';
import { countLeftOutRowsOf, isUnsent, readLettersToErase } from '#paper/letters';
import {
  countRecipientsHolding,
  countRejectedRowsOf,
  findInDoNotMail,
  findInLists,
} from '#paper/recipients';
import { filterInTurns } from '#platform/concurrency';
import type { Database } from '#platform/database';
import { addCounts } from './erasure-report.js';
import type { ErasureRequest } from './erasure-request.js';
import type { ErasureReport } from './erasure.dto.js';

/** Counts where an email address stays whatever is done. `onExpired` is given the keys with it that can go. */
export async function countKept(
  db: Database,
  accountId: string,
  address: AddressMatcher,
  onExpired?: (keys: string[]) => Promise<void>,
) {
  let keysKept = 0;
  for await (const likely of findKeysHolding(db, accountId, address.searchPart)) {
    const keys = await filterInTurns(accountId, likely, ({ key }) => address.isPartOf(key));
    const expired = keys.filter(({ isExpired }) => isExpired).map(({ key }) => key);
    keysKept += keys.length - expired.length;
    if (expired.length > 0) await onExpired?.(expired);
  }
  const suppressionKey = suppressionKeyOf(address.text) ?? address.text;
  return { keysKept, suppressionsKept: await countSuppressed(db, accountId, [suppressionKey]) };
}

/** Adds to `report` what an erasure would count. It only reads. */
export async function previewErasure(
  db: Database,
  accountId: string,
  { address, postal, includeShared, isTheirRow }: ErasureRequest,
  report: ErasureReport,
): Promise<void> {
  // A row can have both the person's postal address and their email address, and counts once.
  const countFields = async (letters?: string[]) =>
    address
      ? countLettersHolding(db, accountId, address.spellings, letters)
      : { final: 0, open: 0 };
  const countListed = async (recipients?: string[]) =>
    address ? countRecipientsHolding(db, accountId, address.spellings, recipients) : 0;

  if (postal) {
    for await (const ids of findLettersTo(db, accountId, postal)) {
      const { final, open } = await countFields(ids);
      const stopped = (await readLettersToErase(db, ids)).filter(isUnsent).length;
      addCounts(report, { letters: ids.length - final, lettersKept: -open, stopped });
    }
    for await (const ids of findInLists(db, accountId, postal)) {
      report.recipients += ids.length - (await countListed(ids));
    }
    for await (const ids of findInDoNotMail(db, accountId, postal))
      report.doNotMailKept += ids.length;
  }
  if (address) {
    for await (const ids of findEmailsNaming(db, accountId, address)) {
      addCounts(report, await previewEmailErasure(db, accountId, { address, includeShared }, ids));
    }
    const { final, open } = await countFields();
    addCounts(report, { letters: final, lettersKept: open, recipients: await countListed() });
    addCounts(report, await countKept(db, accountId, address));
  }
  report.rejectedRows += await countRejectedRowsOf(db, accountId, isTheirRow);
  report.leftOutRows += await countLeftOutRowsOf(db, accountId, isTheirRow);
}
