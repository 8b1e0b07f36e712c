import { Module } from '@nestjs/common';
import { WebhooksModule } from '#webhooks';
import { Suppressions } from './suppressions.js';

@Module({ imports: [WebhooksModule], providers: [Suppressions], exports: [Suppressions] })
export class SuppressionsModule {}
