import { Module } from '@nestjs/common';
import { DomainsModule } from '#email/domains';
import { DomainsController } from './domains.controller.js';

@Module({ imports: [DomainsModule], controllers: [DomainsController] })
export class DomainsApiModule {}
