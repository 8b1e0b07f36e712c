import { NIL } from 'uuid';
import { mapInTurns } from '#platform/concurrency';
import { idsThatFit, type Database, type Sql } from '#platform/database';
import { MB } from '#platform/units';
import { INDEXING_LANE, type SearchScope } from '../search/index-letters.js';
import { searchQueryOf, searchWordsOfCells } from '../search/words.js';

export type LeftOutReason =
  'rejected' | 'hidden' | 'duplicate' | 'do_not_mail' | 'repeat' | 'unprintable';

/** A row of a campaign's list that got no letter. */
export interface LeftOutRow {
  id: string;
  accountId: string;
  campaignId: string;
  /** As the spreadsheet numbers it. */
  number: number;
  reason: LeftOutReason;
  /** The row that a duplicate repeats. */
  sameAs: number | null;
  /** What was wrong with a rejected or unprintable row. */
  message: string | null;
  headers: string[];
  /** Null once retention or an erasure has removed them. */
  cells: string[] | null;
}

export interface LeftOutFilter extends SearchScope {
  /** Words of any cell. */
  q?: string;
}

/** A row can be 100 kB, and its headers as much again, so a page ends early once it is this large. */
const FULL_PAGE_BYTES = MB;
const INDEXED_AT_ONCE = 500;
const MAX_HEADER_ROWS = 100;

const sizeOf = (id: string) =>
  `SELECT octet_length(concat(headers, cells)) FROM left_out_rows WHERE id = ${id}`;
const onePageOf = (ids: string) => idsThatFit(ids, sizeOf, FULL_PAGE_BYTES);

const IN_SCOPE = `($1::uuid IS NULL OR account_id = $1) AND ($2::uuid IS NULL OR campaign_id = $2)`;

/** In order, after the id `cursor`. With `mayEndEarly`, only an empty page means that there are no more. */
export async function readLeftOutRows(
  sql: Sql,
  { accountId, campaignId, q }: LeftOutFilter,
  { cursor, take, order = 'ASC' }: { cursor: string; take: number; order?: 'ASC' | 'DESC' },
  { mayEndEarly = false } = {},
): Promise<LeftOutRow[]> {
  const words = q === undefined ? undefined : searchQueryOf(q);
  if (words === null) return [];
  const ids = `SELECT id FROM left_out_rows
    WHERE ${IN_SCOPE} AND ($3::tsquery IS NULL OR words @@ $3)
      AND id ${order === 'ASC' ? '>' : '<'} $4 ${campaignId ? '' : 'AND cells IS NOT NULL'}
    ORDER BY id ${order} LIMIT $5`;
  return sql.query<LeftOutRow>(
    `SELECT id, account_id AS "accountId", campaign_id AS "campaignId", number, reason,
       same_as AS "sameAs", message, headers, cells
     FROM left_out_rows WHERE id = ANY (${mayEndEarly ? onePageOf(ids) : `ARRAY(${ids})`})
     ORDER BY id ${order}`,
    [accountId, campaignId, words, cursor, take],
  );
}

/** Every row in scope, a page at a time. Without a campaign, only those that still have their cells. */
export async function* readAllLeftOutRows(sql: Sql, scope: SearchScope) {
  for (let cursor = NIL as string; ;) {
    const rows = await readLeftOutRows(sql, scope, { cursor, take: 1000 }, { mayEndEarly: true });
    const last = rows.at(-1);
    if (!last) return;
    cursor = last.id;
    yield rows;
  }
}

export interface LeftOutCount {
  reason: LeftOutReason;
  count: number;
}

export const countLeftOutRows = (sql: Sql, campaignId: string) =>
  sql.query<LeftOutCount>(
    'SELECT reason, count(*) FROM left_out_rows WHERE campaign_id = $1 GROUP BY reason ORDER BY 2 DESC, 1',
    [campaignId],
  );

/** The first different header rows of the files that the rows came from, in order. */
export async function readLeftOutHeaders(sql: Sql, campaignId: string): Promise<string[][]> {
  const found = await sql.query<{ headers: string[] }>(
    `SELECT headers FROM left_out_rows WHERE campaign_id = $1
     GROUP BY headers ORDER BY min(id::text) LIMIT ${MAX_HEADER_ROWS}`,
    [campaignId],
  );
  return found.map(({ headers }) => headers);
}

export async function hasUnindexedRows(sql: Sql, { accountId, campaignId }: SearchScope) {
  const text = `SELECT FROM left_out_rows WHERE words IS NULL AND ${IN_SCOPE} LIMIT 1`;
  return (await sql.query(text, [accountId, campaignId])).length > 0;
}

/** Gives a page of rows the words that they are found by. False if there was none free. */
export function indexLeftOutRows(db: Database, { accountId, campaignId }: SearchScope = {}) {
  return db.transaction(async (tx) => {
    const ids = `SELECT id FROM left_out_rows WHERE words IS NULL AND ${IN_SCOPE}
      ORDER BY campaign_id, id LIMIT (SELECT $3::integer) FOR NO KEY UPDATE SKIP LOCKED`;
    // The words of a long note are of no use in finding a person.
    const rows = await tx.query<{ id: string; cells: string[] }>(
      `SELECT id, ARRAY(SELECT left(cell, 200) FROM jsonb_array_elements_text(cells) cell) AS cells
       FROM left_out_rows WHERE id = ANY (${onePageOf(ids)})`,
      [accountId, campaignId, INDEXED_AT_ONCE],
    );
    if (rows.length === 0) return false;
    const given = await mapInTurns(INDEXING_LANE, rows, ({ id, cells }) => ({
      id,
      words: searchWordsOfCells(cells),
    }));
    await tx.query(
      `UPDATE left_out_rows r SET words = array_to_tsvector(given.words)
       FROM json_to_recordset($1) AS given (id uuid, words text[])
       WHERE r.id = ANY ($2) AND r.id = given.id`,
      [JSON.stringify(given), rows.map(({ id }) => id)],
    );
    return true;
  });
}
