import { Module } from '@nestjs/common';
import { WebhooksModule } from '#webhooks';
import { WebhookEventsController } from './webhook-events.controller.js';
import { WebhooksController } from './webhooks.controller.js';

@Module({ imports: [WebhooksModule], controllers: [WebhooksController, WebhookEventsController] })
export class WebhooksApiModule {}
