import { randomBytes } from 'node:crypto';
import type { Sql } from '#platform/database';
import { newId } from '#platform/ids';

/**
 * Gives the new id, unless the campaign has a code. Printing begins with a write to the campaign's
 * row, so with that row locked the code is on every letter or on none.
 */
export async function insertQrCode(sql: Sql, campaignId: string, url: string) {
  const [inserted] = await sql.query<{ id: string }>(
    `INSERT INTO qr_codes (id, account_id, campaign_id, url, secret, on_letters)
     SELECT $1, account_id, id, $3, $4, published_at IS NULL FROM campaigns WHERE id = $2 FOR SHARE
     ON CONFLICT (campaign_id) DO NOTHING RETURNING id`,
    [newId(), campaignId, url, randomBytes(32).toString('base64')],
  );
  return inserted?.id;
}
