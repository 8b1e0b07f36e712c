import { requeueClaimed } from '#handover';
import {
  blankLetters,
  groupByCampaign,
  lettersTo,
  lockBatchesOf,
  readLettersToErase,
  removeLetterContentHolding,
} from '#paper/letters';
import { isSamePerson, keysOf, type PostalAddress } from '#paper/recipients';
import {
  ERASED,
  ERASURE_SCAN_TIMEOUT_MS,
  type Database,
  type Transaction,
} from '#platform/database';
import { rewriteEvents } from '#webhooks';
import { lockCampaigns, lockDecisions } from '../sql/lock-campaign.js';

export async function findLettersTo(db: Database, accountId: string, person: PostalAddress) {
  const letters = await db.query<{ id: string; recipient: PostalAddress }>(
    `SELECT l.id, l.recipient FROM campaigns c JOIN ${lettersTo('$2')} l ON l.campaign_id = c.id
     WHERE c.account_id = $1`,
    [accountId, keysOf(person).addressKey],
    ERASURE_SCAN_TIMEOUT_MS,
  );
  return letters.filter(({ recipient }) => isSamePerson(recipient, person)).map(({ id }) => id);
}

/**
 * Erases the recipient of these letters, in one commit for each campaign. Gives, for each commit,
 * what it changed and the letters that it had to leave because their batches are being handed over.
 */
export async function eraseLetters(db: Database, accountId: string, ids: string[]) {
  const commits = [];
  for (const { campaignId, letterIds } of await groupByCampaign(db, ids)) {
    commits.push(
      await db.transaction((tx) => eraseInCampaign(tx, accountId, campaignId, letterIds)),
    );
  }
  return commits;
}

async function eraseInCampaign(
  tx: Transaction,
  accountId: string,
  campaignId: string,
  ids: string[],
) {
  // Every decision about a campaign takes its locks in this order.
  await lockDecisions(tx, campaignId);
  await lockBatchesOf(tx, ids);
  await lockCampaigns(tx, [campaignId]);
  const locked = await readLettersToErase(tx, ids);
  const letters = locked.filter(({ state }) => state !== 'handing_over');

  // A worker that holds the batch has read the letter already, so it must start again.
  const batchIds = letters.map(({ batchId }) => batchId);
  await requeueClaimed(tx, batchIds, 'A recipient was erased');
  const stopped = await blankLetters(tx, letters);

  const errors = letters.flatMap(({ error }) => error ?? []);
  const erased = new Set<unknown>(letters.map(({ id }) => id));
  await rewriteEvents(tx, [accountId], { text: campaignId }, (data) => {
    if (erased.has(data.letterId)) return { ...data, letterId: null, recipientId: null };
    if (typeof data.error !== 'string') return data;
    return {
      ...data,
      error: errors.reduce((text, error) => text.replace(error, ERASED), data.error),
    };
  });

  const handingOver = locked.filter(({ state }) => state === 'handing_over').map(({ id }) => id);
  return { counts: { letters: letters.length, stopped }, handingOver };
}

/** Removes the fields of sent letters that have an email address in one. Gives their number. */
export async function eraseFromLetterFields(db: Database, accountId: string, address: string) {
  const text = removeLetterContentHolding('SELECT id FROM campaigns WHERE account_id = $1', '$2');
  return (await db.query(text, [accountId, address], ERASURE_SCAN_TIMEOUT_MS)).length;
}
