import { selectListed, type Dedupe, type Recipient } from '#paper/recipients';
import type { Sql } from '#platform/database';
import { lettersThatFit } from './insert-batches.js';
import { recountBatches } from './recount-batches.js';
import { LETTER_HANDOVER, LETTER_STATUS, WITH_HANDOVER } from './states.js';

const LETTERS_PER_PAGE = 500;

const WITH_STATE = `FROM batches b ${WITH_HANDOVER} JOIN letters l ON l.batch_id = b.id`;

/** Known not to have gone, and a retry would send it. One that was canceled by itself stays so. */
const IS_UNSENT = `(l.status IS NOT DISTINCT FROM 'failed'
  OR l.status IS NULL AND h.state IN ('failed', 'canceled'))`;
/** It went, may have gone, or is on its way. */
const IS_GONE = `${LETTER_STATUS} NOT IN ('failed', 'canceled')`;

const ADDRESSEE = `lower(coalesce(nullif(recipient ->> 'name', ''), recipient ->> 'company'))`;

// People are matched by sorting both sides together. For a join, statistics that are older than a new
// list lead the planner to compare every row with every other.
const SAME_PERSON = 'WINDOW person AS (PARTITION BY address_key, addressee)';

/** Whether a cancel has stopped any of a campaign's letters. */
export const wasCanceled = (campaignId: string) =>
  `EXISTS (SELECT FROM batches b ${WITH_HANDOVER}
     WHERE b.campaign_id = ${campaignId} AND h.state = 'canceled')`;

interface EarlierLetters {
  /** The list's recipients who have had a letter, with any duplicates of theirs. */
  hadIds: string[];
  /** Each campaign's letters to people on the list. */
  campaigns: { id: string; gone: number; unsent: number }[];
}

/** What these campaigns have sent, and could still be made to send, to the people on a list. */
export async function findEarlierLetters(
  sql: Sql,
  campaignIds: string[],
  listId: string,
  dedupe: Dedupe | null,
): Promise<EarlierLetters> {
  if (campaignIds.length === 0) return { hadIds: [], campaigns: [] };
  const [found] = (await sql.query<EarlierLetters>(
    `WITH everyone AS (
       SELECT id, NULL::uuid AS campaign_id, address_key, ${ADDRESSEE} AS addressee, false AS gone,
         false AS unsent, CASE $3::text WHEN 'address' THEN address_key ELSE person_key END AS key
       FROM (${selectListed('$2')}) list
       UNION ALL
       SELECT l.id, b.campaign_id, address_key, ${ADDRESSEE}, ${IS_GONE}, ${IS_UNSENT}, NULL
       ${WITH_STATE} WHERE b.campaign_id = ANY ($1)
     ), matched AS (
       SELECT *, bool_or(campaign_id IS NULL) OVER person AS listed, bool_or(gone) OVER person AS had
       FROM everyone ${SAME_PERSON}
     ), recipient AS (
       SELECT id, bool_or(had) OVER (PARTITION BY key) AS had FROM matched WHERE campaign_id IS NULL
     ), campaign AS (
       SELECT campaign_id AS id, count(*) FILTER (WHERE gone) AS gone,
         count(*) FILTER (WHERE unsent) AS unsent
       FROM matched WHERE listed AND (gone OR unsent) GROUP BY campaign_id
     )
     SELECT to_json(ARRAY(SELECT id FROM recipient WHERE had ORDER BY id)) AS "hadIds",
       (SELECT coalesce(json_agg(campaign), '[]') FROM campaign) AS campaigns`,
    [campaignIds, listId, dedupe],
  )) as [EarlierLetters];
  return found;
}

/**
 * Cancels for good each unsent letter of a campaign whose recipient has a letter in `byCampaignId`,
 * and gives their number. Call it with the campaign locked and decisions about it held off.
 */
export async function replaceUnsentLetters(
  sql: Sql,
  campaignId: string,
  byCampaignId: string,
  reason: string,
): Promise<number> {
  const batches = await sql.query<{ id: string; count: number }>(
    `WITH everyone AS (
       SELECT l.id, b.campaign_id, address_key, ${ADDRESSEE} AS addressee ${WITH_STATE}
       WHERE b.campaign_id = $2 OR b.campaign_id = $1 AND ${IS_UNSENT}
     ), matched AS (
       SELECT id, campaign_id, bool_or(campaign_id = $2) OVER person AS has_new
       FROM everyone ${SAME_PERSON}
     ), canceled AS (
       UPDATE letters SET status = 'canceled', error = $3, replaced_by = $2
       WHERE id = ANY (ARRAY(SELECT id FROM matched WHERE has_new AND campaign_id = $1))
       RETURNING batch_id
     )
     SELECT batch_id AS id, count(*) FROM canceled GROUP BY batch_id`,
    [campaignId, byCampaignId, reason],
  );
  const ids = batches.map(({ id }) => id);
  await sql.query('UPDATE batches SET replaced = true WHERE id = ANY ($1)', [ids]);
  await recountBatches(sql, ids);
  return batches.reduce((sum, { count }) => sum + count, 0);
}

export async function isReplaced(sql: Sql, letterId: string): Promise<boolean> {
  const text = 'SELECT FROM letters WHERE id = $1 AND replaced_by IS NOT NULL';
  return (await sql.query(text, [letterId])).length > 0;
}

/** The recipients of a campaign's unsent letters, a page at a time, without those who were erased. */
export async function* readUnsentRecipients(sql: Sql, campaignId: string) {
  const ids = `SELECT l.id FROM letters l ${LETTER_HANDOVER}
    WHERE l.campaign_id = $1 AND ($2::uuid IS NULL OR l.id > $2)
      AND ${IS_UNSENT} AND l.content_removed_at IS NULL
    ORDER BY l.campaign_id, l.id LIMIT (SELECT ${LETTERS_PER_PAGE})`;
  for (let after: string | null = null; ;) {
    const page: { id: string; recipient: Recipient }[] = await sql.query(
      `SELECT id, recipient FROM letters WHERE id = ANY (${lettersThatFit(ids)}) ORDER BY id`,
      [campaignId, after],
    );
    if (page.length === 0) return;
    yield page.map(({ recipient }) => recipient);
    after = page.at(-1)?.id ?? null;
  }
}
