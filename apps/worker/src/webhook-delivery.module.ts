import { Module, type OnApplicationBootstrap } from '@nestjs/common';
import { Channels } from '#handover';
import { WebhookChannel, WebhooksModule } from '#webhooks';

@Module({ imports: [WebhooksModule] })
export class WebhookDeliveryModule implements OnApplicationBootstrap {
  constructor(
    private readonly channels: Channels,
    private readonly channel: WebhookChannel,
  ) {}

  onApplicationBootstrap(): void {
    this.channels.serve(this.channel);
  }
}
