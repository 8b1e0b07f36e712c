import { Module, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { DomainsModule } from '#email/domains';
import { Consequences, EmailChannel, Screening } from '#email/messages';
import { openRelay, readRelayConfigs, type Relay } from '#email/relays';
import { SuppressionsModule } from '#email/suppressions';
import { Channels } from '#handover';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { log } from '#platform/logging';
import { WebhooksModule } from '#webhooks';

@Module({
  imports: [DomainsModule, SuppressionsModule, WebhooksModule],
  providers: [Screening, Consequences],
})
export class EmailDeliveryModule implements OnApplicationBootstrap, OnApplicationShutdown {
  private relay?: Relay;

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly channels: Channels,
    private readonly screening: Screening,
    private readonly consequences: Consequences,
  ) {}

  onApplicationBootstrap(): void {
    const [config] = readRelayConfigs(this.settings);
    if (!config) {
      log.warn('SMTP_URL is not set: this worker leaves email queued');
      return;
    }
    this.relay = openRelay(config);
    this.channels.serve(
      new EmailChannel(this.db, this.relay, config.connections, this.screening, this.consequences),
    );
  }

  onApplicationShutdown(): void {
    this.relay?.close();
  }
}
