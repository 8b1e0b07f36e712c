import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DomainsModule } from '#email/domains';
import {
  Consequences,
  EmailChannel,
  RecipientCounts,
  ReferenceSigner,
  RelayOutlet,
  Reopener,
  ReportedModule,
  ReturnRoute,
  Screening,
  StandbyThreads,
  TestOutlet,
} from '#email/messages';
import { ManagedRelay, readRelayConfigs, RelayRouter } from '#email/relays';
import { SuppressionsModule } from '#email/suppressions';
import { Channels } from '#handover';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { log } from '#platform/logging';
import { WebhooksModule } from '#webhooks';

@Module({
  imports: [DomainsModule, ReportedModule, SuppressionsModule, WebhooksModule],
  providers: [Screening, Consequences, Reopener, StandbyThreads],
})
export class EmailDeliveryModule implements OnApplicationBootstrap, OnModuleDestroy {
  private router?: RelayRouter;
  private relays?: RelayOutlet;

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly channels: Channels,
    private readonly screening: Screening,
    private readonly consequences: Consequences,
    private readonly reopener: Reopener,
    private readonly signer: ReferenceSigner,
    private readonly counts: RecipientCounts,
  ) {}

  onApplicationBootstrap(): void {
    const { db, settings } = this;
    this.serve(new TestOutlet(db, settings.captureDir));
    const configs = readRelayConfigs(settings);
    if (configs.length === 0) {
      if (!settings.captureDir)
        log.warn('SMTP_URL is not set: this worker leaves live email queued');
      return;
    }
    // A relay is given twice the silence that a worker is, but its trouble must show within a minute.
    const frozenAfterMs = Math.min(2 * settings.leaseSeconds, 30) * 1000;
    this.router = new RelayRouter(
      configs.map((config) => new ManagedRelay(config, db, frozenAfterMs)),
    );
    const returnRoute = new ReturnRoute(this.signer, settings.bounceDomain);
    this.relays = new RelayOutlet(db, this.router, this.reopener, returnRoute, this.counts);
    this.relays.upkeep.start();
    this.serve(this.relays);
  }

  async onModuleDestroy(): Promise<void> {
    await this.relays?.upkeep.stop();
    this.router?.close();
  }

  private serve(outlet: RelayOutlet | TestOutlet): void {
    this.channels.serve(new EmailChannel(this.db, outlet, this.screening, this.consequences));
  }
}
