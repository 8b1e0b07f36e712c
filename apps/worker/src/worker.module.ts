import { Module, type DynamicModule } from '@nestjs/common';
import { AccountsModule, AdminPassword } from '#accounts';
import { HandoverModule } from '#handover';
import { IdempotencyModule } from '#idempotency';
import { CHANNELS, Health, Metrics, Overview } from '#monitoring';
import { ConfigModule, type Settings } from '#platform/config';
import { DatabaseModule } from '#platform/database';
import { RedisModule } from '#platform/redis';
import { TalliesModule } from '#platform/tallies';
import { EmailDeliveryModule } from './email-delivery.module.js';
import { HousekeepingModule } from './housekeeping.module.js';
import { PrintModule } from './print.module.js';
import { StatusServer } from './status-server.js';
import { WebhookDeliveryModule } from './webhook-delivery.module.js';

@Module({
  imports: [
    DatabaseModule,
    RedisModule,
    TalliesModule,
    IdempotencyModule,
    HandoverModule.with(CHANNELS),
    AccountsModule,

    EmailDeliveryModule,
    PrintModule,
    WebhookDeliveryModule,

    HousekeepingModule,
  ],
  providers: [AdminPassword, Health, Metrics, Overview, StatusServer],
})
export class WorkerModule {
  static with(settings: Settings): DynamicModule {
    return { module: WorkerModule, imports: [ConfigModule.with(settings)] };
  }
}
