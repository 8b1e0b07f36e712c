import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DomainsModule, Verifier } from '#email/domains';
import { ReportedModule, ReportRecorder } from '#email/messages';
import { deleteLongExpiredKeys } from '#idempotency';
import { Loop } from '#platform/concurrency';
import { Database } from '#platform/database';
import { Retention } from '#privacy';
import { deleteOldEvents } from '#webhooks';

const KEYS_PER_PASS = 2000;
const EVENTS_PER_PASS = 1000;

/** Periodic work that hands nothing over. Each pass is bounded, and a full one is followed at once. */
@Module({ imports: [DomainsModule, ReportedModule], providers: [Retention] })
export class HousekeepingModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loops: Loop[];

  constructor(db: Database, verifier: Verifier, retention: Retention, reports: ReportRecorder) {
    this.loops = [
      new Loop('Checking pending domains', 2000, () => verifier.checkDue()),
      new Loop('Applying early reports', 1000, () => reports.applyWaiting()),
      new Loop('Removing old content', 60_000, () => retention.runOnce()),
      new Loop(
        'Removing expired keys',
        60_000,
        async () => (await deleteLongExpiredKeys(db, KEYS_PER_PASS)) === KEYS_PER_PASS,
      ),
      new Loop(
        'Removing old webhook events',
        60_000,
        async () => (await deleteOldEvents(db, EVENTS_PER_PASS)) === EVENTS_PER_PASS,
      ),
    ];
  }

  onApplicationBootstrap(): void {
    for (const loop of this.loops) loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }
}
