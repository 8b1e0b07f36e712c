import type { Sql } from '#platform/database';

/** Counting stops here, so that a look at a huge backlog does not add to the trouble. */
export const COUNT_LIMIT = 100_000;

/** In hand-overs: an email, a batch of letters or a webhook call each. */
export interface Backlog {
  channel: string;
  paused: boolean;
  due: number;
  /** Scheduled, or waiting for a retry. */
  later: number;
  inHand: number;
  unknown: number;
  /** How long the oldest due one has waited; 0 when none is due. */
  oldestDueSeconds: number;
}

const QUEUED = `FROM handovers WHERE channel = $1 AND state = 'queued'`;

const countUpToLimit = (rows: string) =>
  `(SELECT count(*) FROM (SELECT FROM ${rows} LIMIT ${COUNT_LIMIT}) counted)`;

const inEachLane = (when: string) => `
  lanes, LATERAL (SELECT ${QUEUED} AND lane = lanes.lane AND due_at ${when}
    ORDER BY due_at LIMIT ${COUNT_LIMIT}) waiting`;

// The index is by lane first, so the oldest is found by hopping from one lane's head to the next.
const MEASURE = `
  WITH RECURSIVE lanes AS (
    (SELECT lane, due_at ${QUEUED} ORDER BY lane, due_at LIMIT 1)
    UNION ALL
    SELECT next.* FROM lanes,
      LATERAL (SELECT lane, due_at ${QUEUED} AND lane > lanes.lane ORDER BY lane, due_at LIMIT 1) next
  )
  SELECT $1 AS channel,
    EXISTS (SELECT FROM paused_channels WHERE channel = $1) AS paused,
    ${countUpToLimit(inEachLane('<= now()'))} AS due,
    ${countUpToLimit(inEachLane('> now()'))} AS later,
    ${countUpToLimit('handovers WHERE channel = $1 AND lease_until IS NOT NULL')} AS "inHand",
    ${countUpToLimit(`handovers WHERE channel = $1 AND state = 'unknown'`)} AS unknown,
    (SELECT greatest(extract(epoch FROM now() - min(due_at)), 0)::float8 FROM lanes)
      AS "oldestDueSeconds"`;

export async function measureBacklog(sql: Sql, channel: string): Promise<Backlog> {
  const [backlog] = await sql.query<Backlog>(MEASURE, [channel]);
  return backlog as Backlog;
}
