import { insertHandovers, withTestChannel } from '#handover';
import { idsThatFit, type Sql } from '#platform/database';
import { MB } from '#platform/units';

// A batch is seconds of work, so each gets a job of its own and workers can share a campaign.
export const PRINT_CHANNEL = withTestChannel({ name: 'print', idsPerJob: 1 });

/** A worker holds each batch's recipients in memory, with all their fields, printed or not. */
export const MAX_BATCH_BYTES = 4 * MB;

/** A campaign of long letters has a batch for each. */
const BATCHES_PER_INSERT = 5000;

/** SQL for an array of as many of these letters' ids as one batch may hold. */
export const lettersThatFit = (ids: string) =>
  idsThatFit(
    ids,
    (id) => `SELECT octet_length(recipient::text) FROM letters WHERE id = ${id}`,
    MAX_BATCH_BYTES,
  );

/** What batching must know of a campaign. */
export interface BatchedCampaign {
  id: string;
  accountId: string;
  sendAt: Date | null;
  batchSize: number;
}

/** For `letters` letters that fill these batches in order. Each campaign is a lane of its own. */
export async function insertBatches(
  sql: Sql,
  campaign: BatchedCampaign,
  ids: string[],
  letters: number,
): Promise<void> {
  const { id: lane, accountId, sendAt, batchSize } = campaign;
  // A due time in the past would show in the backlog's age as time spent waiting.
  const dueAt = sendAt && sendAt > new Date() ? sendAt : null;
  for (let at = 0; at < ids.length; at += BATCHES_PER_INSERT) {
    const some = ids.slice(at, at + BATCHES_PER_INSERT);
    await insertHandovers(
      sql,
      PRINT_CHANNEL,
      some.map((id) => ({ id, accountId, lane, dueAt })),
    );
    await sql.query(
      `INSERT INTO batches (id, campaign_id, size)
       SELECT id, $2, least($4, $3 - (place - 1) * $4)
       FROM unnest($1::uuid[]) WITH ORDINALITY AS given (id, place)`,
      [some, lane, letters - at * batchSize, batchSize],
    );
  }
}
