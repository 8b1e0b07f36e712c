import { requeueClaimed } from '#handover';
import {
  blankLetters,
  eventsOfEndedLetters,
  groupByCampaign,
  lettersHoldingCounts,
  lettersTo,
  lockBatchesOf,
  lockLetters,
  readAddressees,
  readLettersToErase,
  removeLetterContentHolding,
  settleQuota,
} from '#paper/letters';
import {
  isSamePerson,
  keysOf,
  removeReturnedAddressesOf,
  type PostalAddress,
} from '#paper/recipients';
import { filterInTurns } from '#platform/concurrency';
import {
  ERASED,
  ERASURE_SCAN_TIMEOUT_MS,
  type Database,
  type Transaction,
} from '#platform/database';
import { scanIds } from '#platform/paging';
import { rewriteEvents, storeEvents } from '#webhooks';
import { campaignsOf } from '../sql/campaigns-of.js';
import { lockCampaigns, lockDecisions } from '../sql/lock-campaign.js';

/** A load test can leave any number of letters to one address. */
const LETTERS_PER_COMMIT = 1000;

/** What a stored event about an erased letter is left with. */
const NOTHING_PERSONAL = {
  reference: null,
  trackingNumber: null,
  trackingEvents: [],
  returnReason: null,
};

/** The ids of the letters to a person, a group at a time. */
export async function* findLettersTo(db: Database, accountId: string, person: PostalAddress) {
  const likely = `
    SELECT l.id FROM campaigns c JOIN ${lettersTo('$2')} l ON l.campaign_id = c.id WHERE c.account_id = $1
    UNION ALL SELECT id FROM ${lettersTo('$2')} l WHERE account_id = $1 AND design_id IS NOT NULL`;
  for await (const ids of scanIds(
    db,
    likely,
    [accountId, keysOf(person).addressKey],
    LETTERS_PER_COMMIT,
  )) {
    const theirs = await filterInTurns(accountId, await readAddressees(db, ids), ({ recipient }) =>
      isSamePerson(recipient, person),
    );
    if (theirs.length > 0) yield theirs.map(({ id }) => id);
  }
}

/**
 * Erases the recipient of these letters, in commits of their own for each campaign and for single letters.
 * Gives, for each commit, what it changed and the letters that it had to leave because their batches
 * are being handed over.
 */
export async function eraseLetters(db: Database, accountId: string, ids: string[]) {
  const commits = [];
  for (const { campaignId, letterIds } of await groupByCampaign(db, ids)) {
    for (let at = 0; at < letterIds.length; at += LETTERS_PER_COMMIT) {
      const some = letterIds.slice(at, at + LETTERS_PER_COMMIT);
      commits.push(await db.transaction((tx) => erase(tx, accountId, campaignId, some)));
    }
  }
  return commits;
}

async function erase(tx: Transaction, accountId: string, campaignId: string | null, ids: string[]) {
  // Every decision about a letter takes its locks in this order.
  if (campaignId) await lockDecisions(tx, campaignId);
  const lockedBatches = new Set(await lockBatchesOf(tx, ids));
  if (campaignId) await lockCampaigns(tx, [campaignId]);
  await lockLetters(tx, ids);
  // One that has just joined another batch is left for the next try, which locks that.
  const letters = (await readLettersToErase(tx, ids)).filter(
    ({ state, batchId }) => state !== 'handing_over' && (!batchId || lockedBatches.has(batchId)),
  );

  // A worker that holds the batch has read the letter already, so it must start again.
  const batchIds = letters.flatMap(({ batchId }) => batchId ?? []);
  await requeueClaimed(tx, batchIds, 'A recipient was erased');
  const stopped = await blankLetters(tx, letters);

  await removeReturnedAddressesOf(
    tx,
    accountId,
    letters.map(({ id }) => id),
  );

  const errors = letters.flatMap(({ error }) => error ?? []);
  const erased = new Set(letters.map(({ id }) => id));
  const isErased = (id: unknown) => typeof id === 'string' && erased.has(id);
  await rewriteEvents(
    tx,
    [accountId],
    { texts: campaignId ? [campaignId] : [...erased] },
    (data) => {
      if (isErased(data.letterId)) return { ...data, letterId: null, recipientId: null };
      if (isErased(data.id))
        return { ...data, ...NOTHING_PERSONAL, error: data.error ? ERASED : null };
      if (typeof data.error !== 'string') return data;
      return {
        ...data,
        error: errors.reduce((text, error) => text.replace(error, ERASED), data.error),
      };
    },
  );

  await storeEvents(tx, await eventsOfEndedLetters(tx, { letterIds: [...erased] }));
  await settleQuota(tx, { batchIds, letterIds: [...erased] });

  const handingOver = ids.filter((id) => !erased.has(id));
  return { counts: { letters: letters.length, stopped }, handingOver };
}

/** How many letters, or how many of those `among`, have a spelling of an email address in a field. */
export async function countLettersHolding(
  db: Database,
  accountId: string,
  spellings: string[],
  among?: string[],
) {
  type Counts = { final: number; open: number };
  const [counts] = (await db.query<Counts>(
    lettersHoldingCounts(
      '$1',
      campaignsOf('$1'),
      'ANY ($2)',
      '$3::uuid[] IS NULL OR id = ANY ($3)',
    ),
    [accountId, spellings, among],
    ERASURE_SCAN_TIMEOUT_MS,
  )) as [Counts];
  return counts;
}

/** Removes the fields of sent letters that have a spelling of an email address in one. Gives their number. */
export async function eraseFromLetterFields(db: Database, accountId: string, spellings: string[]) {
  const [{ count }] = (await db.query<{ count: number }>(
    removeLetterContentHolding('$1', campaignsOf('$1'), 'ANY ($2)'),
    [accountId, spellings],
    ERASURE_SCAN_TIMEOUT_MS,
  )) as [{ count: number }];
  return count;
}
