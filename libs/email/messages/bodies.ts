import { MAX_START_BYTES, readBodyFor, startOf } from '#email/mime';
import type { Sql } from '#platform/database';
import type { Email } from './email.entity.js';
import { readWhole } from './sql/read-slices.js';

type Bodies = Pick<Email, 'html' | 'text'>;

/**
 * An email's HTML and text, whatever the account. Those of a message that came whole are read from it
 * now, as few are ever asked for, unless version 0.1.0 stored them beside it.
 */
export async function findBodies(sql: Sql, id: string): Promise<Bodies> {
  const [stored] = await sql.query<Bodies & { accountId: string; size: number | null }>(
    'SELECT account_id AS "accountId", html, text, octet_length(raw) AS size FROM emails WHERE id = $1',
    [id],
  );
  if (!stored?.size || stored.text !== null)
    return { html: stored?.html ?? null, text: stored?.text ?? null };

  const size = Math.min(stored.size, MAX_START_BYTES);
  const message = await readWhole(sql, 'message', { id, size });
  const bodyAt = message.indexOf('\r\n\r\n') + 4;
  const start = startOf(message.subarray(0, bodyAt), message.subarray(bodyAt));
  const { html, text } = await readBodyFor(stored.accountId, start);
  return { html, text: text ?? '' };
}
