import type { Sql } from '#database';
import { insertHandovers } from '#idempotency';
import type { Campaign } from '../campaign.entity.js';

/** For `letters` letters that fill these batches in order. Each campaign is a lane of its own. */
export async function insertBatches(
  sql: Sql,
  campaign: Campaign,
  ids: string[],
  letters: number,
): Promise<void> {
  const { id: lane, accountId, sendAt, batchSize } = campaign;
  // Dated in the past, they would count as work that has waited that long.
  const dueAt = sendAt && sendAt > new Date() ? sendAt : null;
  await insertHandovers(
    sql,
    'print',
    ids.map((id) => ({ id, accountId, lane, dueAt })),
  );
  await sql.query(
    `INSERT INTO batches (id, campaign_id, size)
     SELECT id, $2, least($4, $3 - (place - 1) * $4)
     FROM unnest($1::uuid[]) WITH ORDINALITY AS given (id, place)`,
    [ids, lane, letters, batchSize],
  );
}
