import { Module } from '@nestjs/common';
import { SuppressionsModule } from '#email/suppressions';
import { WebhooksModule } from '#webhooks';
import { RecipientCounts } from './recipient-counts.js';
import { ReferenceSigner } from './references.js';
import { ReportRecorder } from './report-recorder.js';

@Module({
  imports: [SuppressionsModule, WebhooksModule],
  providers: [RecipientCounts, ReferenceSigner, ReportRecorder],
  exports: [RecipientCounts, ReferenceSigner, ReportRecorder],
})
export class ReportedModule {}
