import { Module, type DynamicModule } from '@nestjs/common';
import { AccountsModule } from '#accounts';
import { ConfigModule, type Settings } from '#config';
import { DatabaseModule } from '#database';
import { IdempotencyModule } from '#idempotency';
import { Health } from '#operations';
import { HealthController } from './health/health.controller.js';
import { IdempotencyKeysController } from './idempotency-keys/idempotency-keys.controller.js';

@Module({
  imports: [
    DatabaseModule,
    IdempotencyModule,
    AccountsModule,
    // One module for each area of the API.
  ],
  controllers: [HealthController, IdempotencyKeysController],
  providers: [Health],
})
export class ApiModule {
  static with(settings: Settings): DynamicModule {
    return { module: ApiModule, imports: [ConfigModule.with(settings)] };
  }
}
