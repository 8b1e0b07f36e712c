import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Channels } from '#handover';
import { Loop } from '#platform/concurrency';
import { Database } from '#platform/database';
import { FanOut, WebhookChannel, WebhooksModule } from '#webhooks';

@Module({ imports: [WebhooksModule] })
export class WebhookDeliveryModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly fanningOut: Loop;

  constructor(
    db: Database,
    private readonly channels: Channels,
    private readonly channel: WebhookChannel,
  ) {
    const fanOut = new FanOut(db);
    this.fanningOut = new Loop('Queuing bundled events', 500, () => fanOut.runOnce());
  }

  onApplicationBootstrap(): void {
    this.channels.serve(this.channel);
    this.fanningOut.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.fanningOut.stop();
  }
}
