import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Channels } from '#handover';
import { Loop } from '#platform/concurrency';
import { Database } from '#platform/database';
import { deleteOldEvents, WebhookChannel, WebhooksModule } from '#webhooks';

const EVENTS_PER_PASS = 1000;

@Module({ imports: [WebhooksModule] })
export class WebhookDeliveryModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly expiry = new Loop(
    'Removing old webhook events',
    60_000,
    async () => (await deleteOldEvents(this.db, EVENTS_PER_PASS)) === EVENTS_PER_PASS,
  );

  constructor(
    private readonly db: Database,
    private readonly channels: Channels,
    private readonly channel: WebhookChannel,
  ) {}

  onApplicationBootstrap(): void {
    this.channels.serve(this.channel);
    this.expiry.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.expiry.stop();
  }
}
