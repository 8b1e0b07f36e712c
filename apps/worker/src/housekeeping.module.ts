import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { deleteOldQuotaUsage } from '#accounts';
import { DomainsModule, Verifier } from '#email/domains';
import { ReportedModule, ReportRecorder } from '#email/messages';
import { deleteLongExpiredKeys, deleteOldReplays } from '#idempotency';
import { Loop } from '#platform/concurrency';
import { Database, type Sql } from '#platform/database';
import { Retention } from '#privacy';
import { deleteOldEvents } from '#webhooks';

const ROWS_PER_PASS = 1000;

const removing = (what: string, db: Sql, remove: (sql: Sql, limit: number) => Promise<number>) =>
  new Loop(
    `Removing ${what}`,
    60_000,
    async () => (await remove(db, ROWS_PER_PASS)) === ROWS_PER_PASS,
  );

/** Periodic work that hands nothing over. Each pass is bounded, and a full one is followed at once. */
@Module({ imports: [DomainsModule, ReportedModule], providers: [Retention] })
export class HousekeepingModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loops: Loop[];

  constructor(db: Database, verifier: Verifier, retention: Retention, reports: ReportRecorder) {
    this.loops = [
      new Loop('Checking pending domains', 2000, () => verifier.checkDue()),
      new Loop('Applying early reports', 1000, () => reports.applyWaiting()),
      new Loop('Removing old content', 60_000, () => retention.runOnce()),
      removing('expired keys', db, deleteLongExpiredKeys),
      removing('old replay counts', db, deleteOldReplays),
      removing('old quota usage', db, deleteOldQuotaUsage),
      removing('old webhook events', db, deleteOldEvents),
    ];
  }

  onApplicationBootstrap(): void {
    for (const loop of this.loops) loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }
}
