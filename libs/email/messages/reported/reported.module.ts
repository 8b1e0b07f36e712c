import { Module } from '@nestjs/common';
import { SuppressionsModule } from '#email/suppressions';
import { WebhooksModule } from '#webhooks';
import { ReferenceSigner } from './references.js';
import { ReportRecorder } from './report-recorder.js';

@Module({
  imports: [SuppressionsModule, WebhooksModule],
  providers: [ReferenceSigner, ReportRecorder],
  exports: [ReferenceSigner, ReportRecorder],
})
export class ReportedModule {}
