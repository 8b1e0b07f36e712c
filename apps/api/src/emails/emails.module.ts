import { Module } from '@nestjs/common';
import { EmailModule } from '#email';
import { EmailsController } from './emails.controller.js';

@Module({ imports: [EmailModule], controllers: [EmailsController] })
export class EmailsApiModule {}
