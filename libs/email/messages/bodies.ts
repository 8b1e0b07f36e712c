import { MAX_START_BYTES, readBodyFor, startOf } from '#email/mime';
import type { Sql } from '#platform/database';
import type { Email } from './email.entity.js';

type Bodies = Pick<Email, 'html' | 'text'>;

/**
 * An email's HTML and text, whatever the account. Those of a message that came whole are read from it
 * now, as few are ever asked for, unless an erasure or version 0.1.0 stored them beside it.
 */
export async function findBodies(sql: Sql, id: string): Promise<Bodies> {
  const [stored] = await sql.query<Bodies & { accountId: string; message: Buffer | null }>(
    `SELECT account_id AS "accountId", html, text,
       CASE WHEN text IS NULL THEN substr(raw, 1, $2) END AS message
     FROM emails WHERE id = $1`,
    [id, MAX_START_BYTES],
  );
  if (!stored?.message) return { html: stored?.html ?? null, text: stored?.text ?? null };

  const { message } = stored;
  const bodyAt = message.indexOf('\r\n\r\n') + 4;
  const start = startOf(message.subarray(0, bodyAt), message.subarray(bodyAt));
  const { html, text } = await readBodyFor(stored.accountId, start);
  return { html, text: text ?? '' };
}
