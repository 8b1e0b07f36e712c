import { Module } from '@nestjs/common';
import { ReportedModule } from '#email/messages';
import { Feedback } from './feedback.js';

@Module({ imports: [ReportedModule], providers: [Feedback], exports: [Feedback] })
export class FeedbackModule {}
