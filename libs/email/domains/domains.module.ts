import { Module } from '@nestjs/common';
import { WebhooksModule } from '#webhooks';
import { Domains } from './domains.js';
import { Senders } from './senders.js';
import { Verifier } from './verifier.js';

const services = [Domains, Senders, Verifier];

@Module({ imports: [WebhooksModule], providers: services, exports: services })
export class DomainsModule {}
