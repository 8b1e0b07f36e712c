import type { Sql } from '#platform/database';

export interface WorkerReport {
  id: string;
  channel: string;
  /** What keeps it from handing over, such as a relay that refuses the login. */
  trouble: string | null;
}

/** Workers report every 3 seconds, once for each channel that they serve. */
export const listLiveWorkers = (sql: Sql) =>
  sql.query<WorkerReport>(
    `SELECT id, channel, trouble FROM workers WHERE seen_at > now() - interval '10 seconds'`,
  );
