import { Grouper } from '#platform/concurrency';
import type { Database } from '#platform/database';
import type { Channel, HandoverState, RowAtAttempt } from '../channel.js';
import { findStates, type RowState } from '../sql/find-states.js';
import type { HeldLease } from './held-lease.js';

/** All of it may go to Redis, which no erasure reaches. So it holds ids and states, and no peer's words. */
export interface JobReport {
  counts: Partial<Record<HandoverState, number>>;
  faults: string[];
  failed: RowAtAttempt[];
  /** When the first of the rows that have not ended is due, if there are any. */
  nextDueAt?: number;
}

const UNFINISHED: HandoverState[] = ['queued', 'claimed', 'handing_over'];

export class JobReporter {
  /** With many accounts each job names one row, and a query each would fill the pool's line. */
  private readonly reads = new Grouper(
    async (jobs: string[][]) => {
      const rows = await findStates(this.db.prepared, jobs.flat());
      const byId = new Map(rows.map((row) => [row.id, row]));
      return jobs.map((ids) => ids.flatMap((id) => byId.get(id) ?? []));
    },
    { weigh: ({ length }) => length },
  );

  constructor(
    private readonly db: Database,
    private readonly channel: Channel,
  ) {}

  /** Where these rows stand. Those that this worker has just recorded need no read. */
  async reportOn(ids: string[], leases: HeldLease[]): Promise<JobReport> {
    const rows = new Map<string, RowState>();
    const now = Date.now();
    for (const { id, attempt, outcome } of leases) {
      if (!outcome) continue;
      const dueAt = 'delayMs' in outcome ? now + outcome.delayMs : now;
      rows.set(id, { id, state: outcome.state, attempt, dueAt });
    }
    const others = ids.filter((id) => !rows.has(id));
    if (others.length > 0) for (const row of await this.reads.add(others)) rows.set(row.id, row);

    const report: JobReport = { counts: {}, faults: [], failed: [] };
    for (const [id, { state, attempt, dueAt }] of rows) {
      report.counts[state] = (report.counts[state] ?? 0) + 1;
      if (state === 'failed') report.failed.push({ id, attempt });
      if (state === 'failed' || state === 'unknown') report.faults.push(`${id} ${state}`);
      if (UNFINISHED.includes(state)) report.nextDueAt = Math.min(report.nextDueAt ?? dueAt, dueAt);
    }
    if (report.counts.sent && this.channel.findPartlyFailed) {
      for (const id of await this.channel.findPartlyFailed(ids))
        report.faults.push(`${id} partly failed`);
    }
    return report;
  }
}
