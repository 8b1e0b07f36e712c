import type { Sql } from '#platform/database';

/** Counting stops here, so that a look at a huge backlog does not add to the trouble. */
export const COUNT_LIMIT = 100_000;

/** In hand-overs: an email, a batch of letters or a webhook call each. */
export interface Backlog {
  channel: string;
  paused: boolean;
  /** Due, or kept waiting by a relay or carrier that is not taking it. */
  due: number;
  /** Scheduled, or waiting for a retry. */
  later: number;
  inHand: number;
  unknown: number;
  /** How long ago the oldest that is due or in hand was first due; 0 when there is none. */
  oldestDueSeconds: number;
}

const QUEUED = `FROM handovers WHERE channel = $1 AND state = 'queued'`;

const countUpToLimit = (rows: string) =>
  `(SELECT count(*) FROM (SELECT FROM ${rows} LIMIT ${COUNT_LIMIT}) counted)`;

const inEachLane = (when: string) => `
  lanes, LATERAL (SELECT ${QUEUED} AND lane = lanes.lane AND due_at ${when} AND NOT blocked
    ORDER BY due_at LIMIT ${COUNT_LIMIT}) waiting`;

const LEASED = 'handovers WHERE channel = $1 AND lease_until IS NOT NULL';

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
    least(${COUNT_LIMIT}, ${countUpToLimit(inEachLane('<= now()'))}
      + ${countUpToLimit(`handovers WHERE channel = $1 AND state = 'queued' AND blocked`)}) AS due,
    ${countUpToLimit(inEachLane('> now()'))} AS later,
    ${countUpToLimit(LEASED)} AS "inHand",
    ${countUpToLimit(`handovers WHERE channel = $1 AND (state = 'unknown' OR partly_unknown)`)} AS unknown,
    greatest(extract(epoch FROM now() - least(
      (SELECT min(due_at) FROM lanes),
      (SELECT min(first_due_at) ${QUEUED} AND (blocked OR due_at <= now())),
      (SELECT min(coalesce(first_due_at, due_at)) FROM ${LEASED} AND lease_token IS NOT NULL)
    )), 0)::float8 AS "oldestDueSeconds"`;

export async function measureBacklog(sql: Sql, channel: string): Promise<Backlog> {
  const [backlog] = await sql.query<Backlog>(MEASURE, [channel]);
  return backlog as Backlog;
}
