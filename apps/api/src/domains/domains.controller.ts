import { All, Body, Controller, Delete, Get, HttpCode, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiExcludeEndpoint, ApiTags } from '@nestjs/swagger';
import { Refusal } from '#common';
import type { ListQuery } from '#database';
import { CreateDomainDto, Domains, UpdateDomainDto } from '#domains';
import { Documented, DocumentedList, EXAMPLE_ID, EXAMPLE_TIME } from '../http/resend-docs.js';
import { AccountId, Id } from '../http/route.js';

const REFERENCE = { object: 'domain', id: EXAMPLE_ID };
const SUMMARY = {
  id: EXAMPLE_ID,
  name: 'example.com',
  status: 'not_started',
  region: 'us-east-1',
  created_at: EXAMPLE_TIME,
};
const RECORD = {
  record: 'DKIM',
  type: 'TXT',
  name: 'sendonce-1a2b3c4d._domainkey',
  fqdn: 'sendonce-1a2b3c4d._domainkey.example.com',
  value: 'v=DKIM1; k=rsa; p=MIIB…',
  ttl: 'Auto',
  status: 'not_started',
  detail: null,
};
const DOMAIN = { ...REFERENCE, ...SUMMARY, records: [RECORD] };
const NO_CONNECT_LINK = { object: 'connect_link', supported: false };

@ApiTags('Domains')
@Controller('domains')
export class DomainsController {
  constructor(private readonly domains: Domains) {}

  @Post()
  @ApiBody({ type: CreateDomainDto })
  @Documented('Add a domain and make its DKIM key', DOMAIN, 201)
  create(@AccountId() accountId: string, @Body() body: unknown) {
    return this.domains.create(accountId, body);
  }

  @Get()
  @DocumentedList('List domains', SUMMARY)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.domains.list(accountId, query);
  }

  @Get(':id')
  @Documented('Get a domain and the DNS record to set', DOMAIN)
  get(@AccountId() accountId: string, @Id('Domain') id: string) {
    return this.domains.get(accountId, id);
  }

  @Patch(':id')
  @ApiBody({ type: UpdateDomainDto })
  @Documented("Check a domain's options; only the defaults are supported", REFERENCE)
  update(@AccountId() accountId: string, @Id('Domain') id: string, @Body() body: unknown) {
    return this.domains.update(accountId, id, body);
  }

  @Post(':id/verify')
  @HttpCode(200)
  @Documented('Look for the DKIM record in DNS', { ...REFERENCE, status: 'verified' })
  verify(@AccountId() accountId: string, @Id('Domain') id: string, @Body() body: unknown) {
    return this.domains.verify(accountId, id, body);
  }

  @Delete(':id')
  @Documented('Delete a domain and its key', { ...REFERENCE, deleted: true })
  remove(@AccountId() accountId: string, @Id('Domain') id: string) {
    return this.domains.remove(accountId, id);
  }

  @Get(':id/connect-link')
  @Documented('Says that no DNS provider can be set up by a link', NO_CONNECT_LINK)
  async connectLink(@AccountId() accountId: string, @Id('Domain') id: string) {
    await this.domains.find(accountId, id);
    return NO_CONNECT_LINK;
  }

  @All(['claim', ':id/claim', ':id/claim/verify', ':id/forge'])
  @ApiExcludeEndpoint()
  unsupported(): never {
    throw new Refusal(422, 'not_supported', 'Domain claims and Forge are not supported');
  }
}
