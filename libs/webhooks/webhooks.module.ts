import { Module } from '@nestjs/common';
import { OutboundModule } from '#platform/http-client';
import { WebhookChannel } from './webhook-channel.js';
import { WebhookEvents } from './webhook-events.js';
import { WebhookLog } from './webhook-log.js';
import { Webhooks } from './webhooks.js';

const services = [Webhooks, WebhookEvents, WebhookLog, WebhookChannel];

@Module({ imports: [OutboundModule], providers: services, exports: services })
export class WebhooksModule {}
