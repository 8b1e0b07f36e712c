import { addLetterScansFrom, LETTER_ORIGINS } from '#paper/letters';
import type { Sql } from '#platform/database';
import type { QrCode } from '../qr-code.entity.js';

export interface Scanned extends Pick<
  QrCode,
  'id' | 'accountId' | 'campaignId' | 'url' | 'secret'
> {
  letterId: string | null;
  recipientId: string | null;
}

/** `id` is a letter's, or the code's own. */
export async function findScanned(sql: Sql, id: string): Promise<Scanned | undefined> {
  const [scanned] = await sql.query<Scanned>(
    `SELECT q.id, q.account_id AS "accountId", q.campaign_id AS "campaignId", q.url, q.secret,
       l.id AS "letterId", l.recipient_id AS "recipientId"
     FROM (SELECT) one LEFT JOIN ${LETTER_ORIGINS} l ON l.id = $1
     JOIN qr_codes q ON q.id = $1 OR q.campaign_id = l.campaign_id`,
    [id],
  );
  return scanned;
}

export async function countScans(sql: Sql, scans: Scanned[]): Promise<void> {
  const counted = 'SELECT id, count(*) FROM unnest($1::uuid[]) id GROUP BY id ORDER BY id';
  await sql.query(addLetterScansFrom(counted), [scans.map(({ letterId }) => letterId)]);
  await sql.query(
    `UPDATE qr_codes SET scans = scans + count FROM (${counted}) scanned WHERE qr_codes.id = scanned.id`,
    [scans.map(({ id }) => id)],
  );
}
