import { Module, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { log } from '#common';
import { Settings } from '#config';
import { Database } from '#database';
import { EmailChannel, openRelay, type Relay } from '#email';
import { Channels } from './channels/channels.js';

@Module({})
export class EmailDeliveryModule implements OnApplicationBootstrap, OnApplicationShutdown {
  private relay?: Relay;

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly channels: Channels,
  ) {}

  onApplicationBootstrap(): void {
    const { smtpUrl, smtpConnections } = this.settings;
    if (!smtpUrl) {
      log.warn('SMTP_URL is not set: this worker leaves email queued');
      return;
    }
    this.relay = openRelay(smtpUrl);
    this.channels.serve(new EmailChannel(this.db, this.relay, smtpConnections));
  }

  onApplicationShutdown(): void {
    this.relay?.close();
  }
}
