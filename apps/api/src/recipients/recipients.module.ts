import { Module } from '@nestjs/common';
import { RecipientsModule } from '#paper/recipients';
import { DoNotMailController } from './do-not-mail.controller.js';
import { ImportsController } from './imports.controller.js';
import { ListsController } from './lists.controller.js';
import { RecipientsController } from './recipients.controller.js';

@Module({
  imports: [RecipientsModule],
  controllers: [ListsController, ImportsController, RecipientsController, DoNotMailController],
})
export class RecipientsApiModule {}
