import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DomainsModule } from '#email/domains';
import { Consequences, EmailChannel, Reopener, Screening } from '#email/messages';
import { ManagedRelay, readRelayConfigs, RelayRouter } from '#email/relays';
import { SuppressionsModule } from '#email/suppressions';
import { Channels } from '#handover';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { log } from '#platform/logging';
import { WebhooksModule } from '#webhooks';

@Module({
  imports: [DomainsModule, SuppressionsModule, WebhooksModule],
  providers: [Screening, Consequences, Reopener],
})
export class EmailDeliveryModule implements OnApplicationBootstrap, OnModuleDestroy {
  private router?: RelayRouter;
  private channel?: EmailChannel;

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly channels: Channels,
    private readonly screening: Screening,
    private readonly consequences: Consequences,
    private readonly reopener: Reopener,
  ) {}

  onApplicationBootstrap(): void {
    const { db, settings } = this;
    const configs = readRelayConfigs(settings);
    if (configs.length === 0) {
      log.warn('SMTP_URL is not set: this worker leaves email queued');
      return;
    }
    // A relay is given twice the silence that a worker is, but its trouble must show within a minute.
    const frozenAfterMs = Math.min(2 * settings.leaseSeconds, 30) * 1000;
    this.router = new RelayRouter(
      configs.map((config) => new ManagedRelay(config, db, frozenAfterMs)),
    );
    this.channel = new EmailChannel(
      db,
      this.router,
      this.screening,
      this.consequences,
      this.reopener,
    );
    this.channel.upkeep.start();
    this.channels.serve(this.channel);
  }

  async onModuleDestroy(): Promise<void> {
    await this.channel?.upkeep.stop();
    this.router?.close();
  }
}
