import { Module } from '@nestjs/common';
import { EmailModule } from '#email/messages';
import { AttachmentsController } from './attachments.controller.js';
import { EmailsController } from './emails.controller.js';
import { UnsupportedController } from './unsupported.controller.js';

@Module({
  imports: [EmailModule],
  controllers: [EmailsController, AttachmentsController, UnsupportedController],
})
export class EmailsApiModule {}
