import { Module, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { log } from '#common';
import { Settings } from '#config';
import { Database } from '#database';
import { DomainsModule } from '#domains';
import { Consequences, EmailChannel, openRelay, Screening, type Relay } from '#email';
import { SuppressionsModule } from '#suppressions';
import { WebhooksModule } from '#webhooks';
import { Channels } from './channels/channels.js';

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
    const { smtpUrl, smtpConnections } = this.settings;
    if (!smtpUrl) {
      log.warn('SMTP_URL is not set: this worker leaves email queued');
      return;
    }
    this.relay = openRelay(smtpUrl);
    this.channels.serve(
      new EmailChannel(this.db, this.relay, smtpConnections, this.screening, this.consequences),
    );
  }

  onApplicationShutdown(): void {
    this.relay?.close();
  }
}
