import { Module, type DynamicModule } from '@nestjs/common';
import { AccountsModule } from '#accounts';
import { HandoverModule } from '#handover';
import { IdempotencyModule } from '#idempotency';
import { CHANNELS, Health } from '#monitoring';
import { ConfigModule, type Settings } from '#platform/config';
import { DatabaseModule } from '#platform/database';
import { RedisModule } from '#platform/redis';
import { TalliesModule } from '#platform/tallies';
import { Erasure } from '#privacy';
import { AdminModule } from './admin/admin.module.js';
import { ApiKeysApiModule } from './api-keys/api-keys.module.js';
import { CampaignsApiModule } from './campaigns/campaigns.module.js';
import { DomainsApiModule } from './domains/domains.module.js';
import { EmailTemplatesApiModule } from './email-templates/email-templates.module.js';
import { EmailsApiModule } from './emails/emails.module.js';
import { ErasuresController } from './erasures/erasures.controller.js';
import { HealthController } from './health/health.controller.js';
import { IdempotencyKeysController } from './idempotency-keys/idempotency-keys.controller.js';
import { LetterTemplatesApiModule } from './letter-templates/letter-templates.module.js';
import { MetricsApiModule } from './metrics/metrics.module.js';
import { RecipientsApiModule } from './recipients/recipients.module.js';
import { SmtpInModule } from './smtp-in/smtp-in.module.js';
import { SuppressionsApiModule } from './suppressions/suppressions.module.js';
import { WebhooksApiModule } from './webhooks/webhooks.module.js';

@Module({
  imports: [
    DatabaseModule,
    RedisModule,
    TalliesModule,
    IdempotencyModule,
    HandoverModule.with(CHANNELS),
    AccountsModule,
    EmailsApiModule,
    EmailTemplatesApiModule,

    AdminModule,
    ApiKeysApiModule,
    DomainsApiModule,
    LetterTemplatesApiModule,
    MetricsApiModule,
    RecipientsApiModule,
    SmtpInModule,
    CampaignsApiModule,
    SuppressionsApiModule,
    WebhooksApiModule,
  ],
  controllers: [ErasuresController, HealthController, IdempotencyKeysController],
  providers: [Erasure, Health],
})
export class ApiModule {
  static with(settings: Settings): DynamicModule {
    return { module: ApiModule, imports: [ConfigModule.with(settings)] };
  }
}
