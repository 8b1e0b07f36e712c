import { Module, type DynamicModule } from '@nestjs/common';
import { AccountsModule } from '#accounts';
import { ConfigModule, type Settings } from '#config';
import { DatabaseModule } from '#database';
import { IdempotencyModule } from '#idempotency';
import { AdminPassword, Health, Metrics, Overview } from '#operations';
import { ChannelsModule } from './channels/channels.js';
import { EmailDeliveryModule } from './email-delivery.module.js';
import { KeyExpiry } from './key-expiry.js';
import { PrintModule } from './print.module.js';
import { RetentionModule } from './retention.module.js';
import { StatusServer } from './status-server.js';
import { DomainChecksModule } from './domain-checks.module.js';
import { WebhookDeliveryModule } from './webhook-delivery.module.js';

@Module({
  imports: [
    DatabaseModule,
    IdempotencyModule,
    AccountsModule,
    ChannelsModule,
    EmailDeliveryModule,
    PrintModule,
    // One module for each channel.
    WebhookDeliveryModule,
    DomainChecksModule,
    RetentionModule,
  ],
  providers: [AdminPassword, Health, KeyExpiry, Metrics, Overview, StatusServer],
})
export class WorkerModule {
  static with(settings: Settings): DynamicModule {
    return { module: WorkerModule, imports: [ConfigModule.with(settings)] };
  }
}
