import { Module } from '@nestjs/common';
import { DomainsModule } from '#email/domains';
import { ApiKeysController } from './api-keys.controller.js';
import { OwnKeys } from './own-keys.js';

@Module({ imports: [DomainsModule], controllers: [ApiKeysController], providers: [OwnKeys] })
export class ApiKeysApiModule {}
