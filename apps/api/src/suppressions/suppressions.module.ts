import { Module } from '@nestjs/common';
import { SuppressionsModule } from '#email/suppressions';
import { SuppressionsController } from './suppressions.controller.js';

@Module({ imports: [SuppressionsModule], controllers: [SuppressionsController] })
export class SuppressionsApiModule {}
