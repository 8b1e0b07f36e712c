import { Module } from '@nestjs/common';
import { EmailTemplatesModule } from '#email/templates';
import { EmailTemplatesController } from './email-templates.controller.js';

@Module({ imports: [EmailTemplatesModule], controllers: [EmailTemplatesController] })
export class EmailTemplatesApiModule {}
