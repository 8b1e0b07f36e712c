import { lockHandovers, type HandoverState } from '#handover';
import type { Recipient } from '#paper/recipients';
import { deleteDocumentsIn } from '#paper/rendering';
import { ERASED, type Sql } from '#platform/database';
import { removeSearchWords } from '../search/index-letters.js';
import { recountBatches } from './recount-batches.js';
import { WITHOUT_EARLIER_ERRORS } from './states.js';

export interface LetterToErase {
  id: string;
  batchId: string | null;
  /** The state of its batch's hand-over, or `queued` while it has none. */
  state: HandoverState;
  status: string | null;
  error: string | null;
}

// The country stays, as an address cannot be laid out without one.
const ERASED_RECIPIENT: Omit<Recipient, 'country'> = {
  name: ERASED,
  company: null,
  addressLine1: '',
  addressLine2: null,
  city: '',
  state: null,
  postalCode: '',
  fields: {},
};

/** The letters to one address, for a join. Only a single letter has an account_id. */
export const lettersTo = (addressKey: string) =>
  `(SELECT id, campaign_id, account_id, design_id FROM letters WHERE address_key = ${addressKey})`;

/** Without their fields. */
export const readAddressees = (sql: Sql, ids: string[]) =>
  sql.query<{ id: string; recipient: Omit<Recipient, 'fields' | 'meanings'> }>(
    `SELECT id, recipient - 'fields' - 'meanings' AS recipient FROM letters WHERE id = ANY ($1)`,
    [ids],
  );

/** Single letters make a group of their own. */
export const groupByCampaign = (sql: Sql, ids: string[]) =>
  sql.query<{ campaignId: string | null; letterIds: string[] }>(
    `SELECT campaign_id AS "campaignId", array_agg(id) AS "letterIds"
     FROM letters WHERE id = ANY ($1) GROUP BY 1`,
    [ids],
  );

/** Gives the batches that it locked. A letter may have moved to another meanwhile. */
export async function lockBatchesOf(tx: Sql, ids: string[]): Promise<string[]> {
  const batches = await tx.query<{ id: string }>(
    'SELECT DISTINCT batch_id AS id FROM letters WHERE id = ANY ($1) AND batch_id IS NOT NULL',
    [ids],
  );
  const batchIds = batches.map(({ id }) => id);
  await lockHandovers(tx, batchIds);
  return batchIds;
}

export const readLettersToErase = (sql: Sql, ids: string[]) =>
  sql.query<LetterToErase>(
    `SELECT l.id, batch_id AS "batchId", coalesce(state, 'queued') AS state, status, error
     FROM letters l LEFT JOIN handovers h ON h.id = batch_id WHERE l.id = ANY ($1)`,
    [ids],
  );

export const isUnsent = ({ status, state }: LetterToErase) =>
  !status && ['queued', 'claimed'].includes(state);

/**
 * Blanks each letter's recipient, cancels those that have not gone, and gives the number canceled.
 * The rows stay, with their statuses, so that the campaign's counts do not change.
 */
export async function blankLetters(tx: Sql, letters: LetterToErase[]): Promise<number> {
  const unsent = letters.filter(isUnsent);
  await tx.query(
    `UPDATE letters SET recipient = (recipient - 'meanings') || $3, address_key = id, client_reference = NULL,
       tracking_number = NULL, return_reason = NULL, tracking_events = (
         SELECT jsonb_agg(event || '{"location": null, "detail": null}')
         FROM jsonb_array_elements(tracking_events) AS event),
       ${WITHOUT_EARLIER_ERRORS},
       scans = 0, last_scanned_at = NULL, content_removed_at = now(),
       status = CASE WHEN id = ANY ($2) THEN 'canceled' ELSE status END,
       error = CASE WHEN id = ANY ($2) OR error IS NOT NULL THEN $4 END
     WHERE id = ANY ($1)`,
    [letters.map(({ id }) => id), unsent.map(({ id }) => id), ERASED_RECIPIENT, ERASED],
  );
  await tx.query(deleteDocumentsIn('SELECT document_id FROM letters WHERE id = ANY ($1)'), [
    letters.map(({ id }) => id),
  ]);
  await recountBatches(
    tx,
    letters.flatMap(({ batchId }) => batchId ?? []),
  );
  await removeSearchWords(
    tx,
    letters.map(({ id }) => id),
  );
  return unsent.length;
}
