import { In } from 'typeorm';
import type { Database } from '#platform/database';
import type { Channel, HandoverState, RowAtAttempt } from '../channel.js';
import { Handover } from '../handover.entity.js';
import type { HeldLease } from './held-lease.js';

export interface JobReport {
  counts: Partial<Record<HandoverState, number>>;
  faults: string[];
  failed: RowAtAttempt[];
}

/** Where these rows stand. Those that this worker has just recorded need no read. */
export async function reportOn(db: Database, channel: Channel, ids: string[], leases: HeldLease[]) {
  const rows = new Map<string, { state: HandoverState; attempt: number; detail?: string | null }>();
  for (const { id, attempt, outcome } of leases) {
    if (outcome) rows.set(id, { state: outcome.state, detail: outcome.detail, attempt });
  }
  const others = ids.filter((id) => !rows.has(id));
  if (others.length > 0) {
    const select = { id: true, state: true, attempt: true, detail: true };
    for (const row of await db.repository(Handover).find({ select, where: { id: In(others) } })) {
      rows.set(row.id, row);
    }
  }

  const report: JobReport = { counts: {}, faults: [], failed: [] };
  for (const [id, { state, attempt, detail }] of rows) {
    report.counts[state] = (report.counts[state] ?? 0) + 1;
    if (state === 'failed') report.failed.push({ id, attempt });
    if (state === 'failed' || state === 'unknown')
      report.faults.push(`${id} ${state}: ${detail ?? ''}`);
  }
  if (report.counts.sent) report.faults.push(...((await channel.faultsWithin?.(ids)) ?? []));
  return report;
}
