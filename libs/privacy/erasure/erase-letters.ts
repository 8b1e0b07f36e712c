import { requeueClaimed, type HandoverState } from '#handover';
import { lockCampaigns, queueForCampaign } from '#paper/campaigns';
import { recountBatches } from '#paper/letters';
import type { Recipient } from '#paper/recipients';
import type { Transaction } from '#platform/database';
import { rewriteEvents } from './erase-events.js';
import { ERASED } from './erasure.dto.js';
import type { Job } from './job.js';

// The country stays, as an address cannot be laid out without one.
const NOBODY: Omit<Recipient, 'country'> = {
  name: ERASED,
  company: null,
  addressLine1: '',
  addressLine2: null,
  city: '',
  state: null,
  postalCode: '',
  fields: {},
};

interface Letter {
  id: string;
  batchId: string;
  state: HandoverState;
  status: string | null;
  error: string | null;
}

// The row stays, with its status, so that the campaign's counts do. $2 are those to stop.
const ERASE = `
  UPDATE letters SET recipient = recipient || $3, person_key = id, address_key = id,
    scans = 0, last_scanned_at = NULL, content_removed_at = now(),
    status = CASE WHEN id = ANY ($2) THEN 'canceled' ELSE status END,
    error = CASE WHEN id = ANY ($2) OR error IS NOT NULL THEN $4 END
  WHERE id = ANY ($1)`;

/** Gives the letters that it had to leave, as their batches are being handed over. */
export async function eraseLetters(job: Job, ids: string[]): Promise<string[]> {
  const campaigns = await job.db.query<{ id: string; letters: string[] }>(
    'SELECT campaign_id AS id, array_agg(id) AS letters FROM letters WHERE id = ANY ($1) GROUP BY 1',
    [ids],
  );
  const held = [];
  for (const { id, letters } of campaigns) {
    held.push(await job.db.transaction((tx) => eraseInCampaign(tx, job, id, letters)));
  }
  return held.flat();
}

async function eraseInCampaign(tx: Transaction, job: Job, campaignId: string, ids: string[]) {
  const locked = await lockLetters(tx, campaignId, ids);
  const letters = locked.filter(({ state }) => state !== 'handing_over');
  const unsent = letters.filter(
    ({ status, state }) => !status && ['queued', 'claimed'].includes(state),
  );
  const idsOf = (some: Letter[]) => some.map(({ id }) => id);
  const batchesOf = (some: Letter[]) => some.map(({ batchId }) => batchId);

  // A worker that holds the batch has read the letter already, so it must start again.
  await requeueClaimed(tx, batchesOf(letters), 'A recipient was erased');
  await tx.query(ERASE, [idsOf(letters), idsOf(unsent), NOBODY, ERASED]);
  await recountBatches(tx, batchesOf(letters));

  const errors = letters.flatMap(({ error }) => error ?? []);
  const erased = new Set<unknown>(idsOf(letters));
  await rewriteEvents(tx, [job.accountId], 'strpos(payload, $2) > 0', campaignId, (data) => {
    if (erased.has(data.letterId)) return { ...data, letterId: null, recipientId: null };
    if (typeof data.error !== 'string') return data;
    return {
      ...data,
      error: errors.reduce((text, error) => text.replace(error, ERASED), data.error),
    };
  });

  job.report.letters += letters.length;
  job.report.stopped += unsent.length;
  return idsOf(locked.filter(({ state }) => state === 'handing_over'));
}

/** Takes the locks in the order that every decision about a campaign does. */
async function lockLetters(tx: Transaction, campaignId: string, ids: string[]) {
  await queueForCampaign(tx, campaignId);
  await tx.query(
    `SELECT FROM handovers WHERE id = ANY (ARRAY(SELECT batch_id FROM letters WHERE id = ANY ($1)))
     ORDER BY id FOR NO KEY UPDATE`,
    [ids],
  );
  await lockCampaigns(tx, [campaignId]);
  return tx.query<Letter>(
    `SELECT l.id, batch_id AS "batchId", state, status, error
     FROM letters l JOIN handovers h ON h.id = batch_id WHERE l.id = ANY ($1)`,
    [ids],
  );
}
