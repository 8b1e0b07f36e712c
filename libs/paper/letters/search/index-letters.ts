import type { PostalAddress } from '#paper/recipients';
import { mapInTurns } from '#platform/concurrency';
import type { Database, Sql } from '#platform/database';
import { searchWordsOf } from './words.js';

// A single letter gets its words as it is accepted. A campaign's get theirs afterwards, a page at a time,
// as filling the index would take longer than all the rest of its creation.
const LETTERS_PER_PAGE = 1000;

/** Not the account's, whose own requests could keep a page's transaction waiting. */
export const INDEXING_LANE = 'indexing';

/** The campaigns that a search looks in. With neither, all of them. */
export interface SearchScope {
  accountId?: string;
  campaignId?: string;
}

const IN_SCOPE = `($1::uuid IS NULL OR account_id = $1) AND ($2::uuid IS NULL OR campaign_id = $2)`;

const valuesOf = ({ accountId, campaignId }: SearchScope) => [
  accountId ?? null,
  campaignId ?? null,
];

/** Call in the transaction that stores the campaign's letters. */
export async function queueForIndexing(tx: Sql, campaign: { id: string; accountId: string }) {
  const text = 'INSERT INTO unindexed_campaigns (campaign_id, account_id) VALUES ($1, $2)';
  await tx.query(text, [campaign.id, campaign.accountId]);
}

export async function hasUnindexedLetters(sql: Sql, scope: SearchScope): Promise<boolean> {
  const text = `SELECT FROM unindexed_campaigns WHERE ${IN_SCOPE} LIMIT 1`;
  return (await sql.query(text, valuesOf(scope))).length > 0;
}

/** Indexes one page of the campaign that has gone longest without a turn. False if there was none free. */
export function indexLetters(db: Database, scope: SearchScope = {}): Promise<boolean> {
  return db.transaction(async (tx) => {
    const [campaign] = await tx.query<{ id: string; accountId: string; afterId: string }>(
      `SELECT campaign_id AS id, account_id AS "accountId", after_id AS "afterId"
       FROM unindexed_campaigns WHERE ${IN_SCOPE}
       ORDER BY last_turn_at, campaign_id DESC LIMIT 1 FOR UPDATE SKIP LOCKED`,
      valuesOf(scope),
    );
    if (!campaign) return false;
    // Given a plain LIMIT and a campaign newer than its statistics, Postgres would sort all of it for each page.
    const letters = await tx.query<{ id: string; address: PostalAddress; erased: boolean }>(
      `SELECT id, recipient - 'fields' - 'meanings' AS address, address_key = id AS erased
       FROM letters WHERE campaign_id = $1 AND id > $2 ORDER BY campaign_id, id LIMIT (SELECT $3::integer)`,
      [campaign.id, campaign.afterId, LETTERS_PER_PAGE],
    );
    const rows = await mapInTurns(
      INDEXING_LANE,
      letters.filter(({ erased }) => !erased),
      ({ id, address }) => ({ id, words: searchWordsOf(address, null) }),
    );
    await tx.query(
      `WITH indexed AS (
         INSERT INTO letter_words (letter_id, account_id, campaign_id, words)
         SELECT id, $2, $1, array_to_tsvector(words)
         FROM json_to_recordset($3) AS given (id uuid, words text[])
       ), finished AS (DELETE FROM unindexed_campaigns WHERE campaign_id = $1 AND $4::uuid IS NULL)
       UPDATE unindexed_campaigns SET after_id = $4, last_turn_at = now()
       WHERE campaign_id = $1 AND $4 IS NOT NULL`,
      [
        campaign.id,
        campaign.accountId,
        JSON.stringify(rows),
        letters[LETTERS_PER_PAGE - 1]?.id ?? null,
      ],
    );
    return true;
  });
}

/** For an erasure. It first waits for any page that was read before it, which could bring the words back. */
export async function removeSearchWords(tx: Sql, letterIds: string[]): Promise<void> {
  await tx.query(
    `SELECT FROM unindexed_campaigns
     WHERE campaign_id IN (SELECT campaign_id FROM letters WHERE id = ANY ($1)) FOR UPDATE`,
    [letterIds],
  );
  await tx.query('DELETE FROM letter_words WHERE letter_id = ANY ($1)', [letterIds]);
}
