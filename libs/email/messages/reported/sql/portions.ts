import { idsThatFit, type Sql } from '#platform/database';
import { MB } from '#platform/units';

const BYTES_PER_COMMIT = 2 * MB;

/** What a report reads of its email, or repeats in a webhook's event. An email may be missing. */
const sizeOf = (id: string) => `
  SELECT coalesce(max(octet_length(concat(envelope_to, subject, headers, tags, progress))), 0)
  FROM emails JOIN handovers USING (id) WHERE id = ${id}`;

const COUNT_THAT_FIT = `SELECT cardinality(${idsThatFit('SELECT unnest($1::uuid[])', sizeOf, BYTES_PER_COMMIT)}) AS count`;

/** These emails, as many at a time as one commit of reports may be about. */
export async function* portionsOf(sql: Sql, emailIds: string[]) {
  const rest = [...new Set(emailIds)];
  while (rest.length > 1) {
    const [{ count }] = (await sql.query<{ count: number }>(COUNT_THAT_FIT, [rest])) as [
      { count: number },
    ];
    yield rest.splice(0, count);
  }
  if (rest.length > 0) yield rest;
}
