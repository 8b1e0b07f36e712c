import { selectListed, type Dedupe } from '#paper/recipients';
import type { Sql } from '#platform/database';
import { batchIds, idInSeries, newIdSeries } from './id-series.js';
import type { BatchedCampaign } from './insert-batches.js';

export interface Intake {
  total: number;
  imported: number;
  duplicates: number;
  doNotMail: number;
}

// Blocked recipients are numbered apart, so that one does not make a housemate count as a duplicate.
const FREEZE = `
  WITH listed AS (${selectListed('$1', '$2')}), judged AS (
    SELECT *, NOT blocked AND 1 < row_number() OVER (
      PARTITION BY CASE WHEN $4::text = 'address' THEN address_key ELSE person_key END, blocked
      ORDER BY id) AS repeated
    FROM listed
  ), frozen AS (
    INSERT INTO letters (id, batch_id, campaign_id, recipient_id, recipient, person_key, address_key)
    SELECT ${idInSeries('$5', 'place')}, ${idInSeries('$6', 'place / $7')},
      $3, id, recipient, person_key, address_key
    FROM (
      SELECT *, row_number() OVER (ORDER BY id) - 1 AS place FROM judged
      WHERE NOT blocked AND NOT (repeated AND $4 IS NOT NULL)
    ) chosen
    RETURNING 1
  )
  SELECT count(*) AS total, (SELECT count(*) FROM frozen) AS imported,
    count(*) FILTER (WHERE repeated) AS duplicates, count(*) FILTER (WHERE blocked) AS "doNotMail"
  FROM judged`;

/** Copies the list as of one moment into letters. No recipient passes through this process. */
export async function freezeLetters(
  sql: Sql,
  campaign: BatchedCampaign & { listId: string; dedupe: Dedupe | null },
) {
  const { accountId, listId, id, dedupe, batchSize } = campaign;
  const batches = newIdSeries();
  const values = [accountId, listId, id, dedupe, newIdSeries(), batches, batchSize];
  const [intake] = (await sql.query<Intake>(FREEZE, values)) as [Intake];
  return { intake, batchIds: batchIds(batches, intake.imported, batchSize) };
}
