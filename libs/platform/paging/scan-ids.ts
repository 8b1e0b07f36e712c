import { NIL } from 'uuid';
import { ERASURE_SCAN_TIMEOUT_MS, type Database } from '#platform/database';

/** Many, as without an index each statement goes through all of the rows again. */
const IDS_PER_SCAN = 50_000;

/**
 * The ids that a slow `select` gives, in order and in groups, with few in memory however many there
 * are. A cursor would scan only once, but would hold a connection and keep vacuum back meanwhile.
 */
export async function* scanIds(
  sql: Pick<Database, 'query'>,
  select: string,
  values: unknown[],
  groupSize = 1000,
): AsyncGenerator<string[]> {
  const text = `SELECT id FROM (${select}) found WHERE id > $${values.length + 1}
    ORDER BY id LIMIT ${IDS_PER_SCAN}`;
  for (let after: string | undefined = NIL; after;) {
    const rows: { id: string }[] = await sql.query(
      text,
      [...values, after],
      ERASURE_SCAN_TIMEOUT_MS,
    );
    for (let at = 0; at < rows.length; at += groupSize) {
      yield rows.slice(at, at + groupSize).map(({ id }) => id);
    }
    after = rows[IDS_PER_SCAN - 1]?.id;
  }
}
