import { selectListed, type Dedupe, type SkippedRow } from '#paper/recipients';
import { MAX_LISTED } from '#paper/tables';
import type { Sql } from '#platform/database';
import { copyUnimportedRows, insertSkippedFrom } from '../left-out/store-rows.js';
import { queueForIndexing } from '../search/index-letters.js';
import { batchIds, idInSeries, newIdSeries } from './id-series.js';
import type { BatchedCampaign } from './insert-batches.js';

export interface Intake {
  total: number;
  imported: number;
  duplicates: number;
  doNotMail: number;
  /** The first of the rows that were left out. */
  skipped: SkippedRow[];
}

/** Recipients who get no letter, although the list and its rules would give them one. */
export interface PassedOver {
  /** They have had this letter from an earlier campaign. */
  repeatIds: string[];
  unprintableIds: string[];
  /** Why, by the recipient's id, for as many of those as is known. */
  faults: Record<string, string>;
}

const NOBODY: PassedOver = { repeatIds: [], unprintableIds: [], faults: {} };

/** The driver would escape each id, and a whole list's can be here. */
const arrayOf = (ids: string[]) => `{${ids.join()}}`;

const MAX_STOPPED_IN_MEMORY = 10_000;
const IS_IN_OVERFLOW = 'EXISTS (SELECT FROM stopped_overflow WHERE id = list.id OFFSET 0)';

/** A list that version 0.1.0 stored can be of any length, so past the first ids the rest wait in a temporary table. */
async function collectStopped(tx: Sql, groups: AsyncIterable<string[]>) {
  const ids: string[] = [];
  let hasOverflow = false;
  for await (const group of groups) {
    if (ids.length < MAX_STOPPED_IN_MEMORY) ids.push(...group);
    else if (group.length > 0) {
      if (!hasOverflow)
        await tx.query(
          'CREATE TEMPORARY TABLE stopped_overflow (id uuid PRIMARY KEY) ON COMMIT DROP',
        );
      hasOverflow = true;
      await tx.query('INSERT INTO stopped_overflow SELECT unnest($1::uuid[])', [arrayOf(group)]);
    }
  }
  return { ids, hasOverflow };
}

// Stopped recipients are numbered apart, so that one does not make a housemate count as a duplicate.
const freezeStatement = (hasOverflow: boolean) => `
  WITH listed AS (
    SELECT *, id = ANY ($1::uuid[]) OR ${hasOverflow ? IS_IN_OVERFLOW : 'false'} AS blocked
    FROM (${selectListed('$2')}) list
  ), judged AS (
    SELECT *, NOT blocked AND 1 < row_number() OVER alike AS repeated,
      first_value(row) OVER alike AS first_row
    FROM listed WINDOW alike AS (
      PARTITION BY CASE WHEN $4::text = 'address' THEN address_key ELSE person_key END, blocked
      ORDER BY id)
  ), sorted AS (
    SELECT *, CASE WHEN blocked THEN 'do_not_mail' WHEN repeated AND $4 IS NOT NULL THEN 'duplicate'
        WHEN id = ANY ($8::uuid[]) THEN 'repeat' WHEN id = ANY ($9::uuid[]) THEN 'unprintable' END AS reason,
      CASE WHEN repeated THEN first_row END AS "sameAs", $10::jsonb ->> id::text AS message
    FROM judged
  ), skipped AS (
    SELECT row, reason, "sameAs", id AS "recipientId"
    FROM sorted WHERE reason IN ('do_not_mail', 'duplicate') ORDER BY id LIMIT ${MAX_LISTED}
  ), left_out AS (${insertSkippedFrom('sorted WHERE reason IS NOT NULL', {
    accountId: '$11',
    campaignId: '$3',
    series: '$12',
  })}
  ), frozen AS (
    INSERT INTO letters (id, batch_id, campaign_id, recipient_id, recipient, address_key)
    SELECT ${idInSeries('$5', 'place')}, ${idInSeries('$6', 'place / $7')},
      $3, id, recipient, address_key
    FROM (
      SELECT *, row_number() OVER (ORDER BY id) - 1 AS place FROM sorted WHERE reason IS NULL
    ) chosen
    RETURNING 1
  )
  SELECT count(*) AS total, (SELECT count(*) FROM frozen) AS imported,
    count(*) FILTER (WHERE repeated) AS duplicates, count(*) FILTER (WHERE blocked) AS "doNotMail",
    (SELECT json_strip_nulls(coalesce(json_agg(skipped), '[]')) FROM skipped) AS skipped
  FROM sorted`;

/**
 * Copies the list as of one moment into letters, but for the recipients in `stoppedIds` and `passedOver`.
 * The second are dropped after duplicates are, so that no duplicate takes the place of one.
 */
export async function freezeLetters(
  sql: Sql,
  campaign: BatchedCampaign & { listId: string; dedupe: Dedupe | null },
  stoppedIds: AsyncIterable<string[]>,
  passedOver = NOBODY,
) {
  const { listId, id, accountId, dedupe, batchSize } = campaign;
  const { repeatIds, unprintableIds, faults } = passedOver;
  const stopped = await collectStopped(sql, stoppedIds);
  await copyUnimportedRows(sql, campaign);
  const batches = newIdSeries();
  const values = [
    ...[arrayOf(stopped.ids), listId, id, dedupe, newIdSeries(), batches, batchSize],
    ...[arrayOf(repeatIds), arrayOf(unprintableIds), faults, accountId, newIdSeries()],
  ];
  const [intake] = (await sql.query<Intake>(freezeStatement(stopped.hasOverflow), values)) as [
    Intake,
  ];
  await queueForIndexing(sql, campaign);
  return { intake, batchIds: batchIds(batches, intake.imported, batchSize) };
}
