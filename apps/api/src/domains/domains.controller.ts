import { All, Controller, Delete, Get, HttpCode, Patch, Post, Query } from '@nestjs/common';
import { ApiExcludeEndpoint, ApiOperation, ApiTags } from '@nestjs/swagger';
import { CreateDomainDto, Domains, UpdateDomainDto } from '#email/domains';
import { Refusal } from '#platform/errors';
import type { ListQuery } from '#platform/paging';
import { ApiLike, ApiListOf, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId, Id, JsonBody } from '../http/route.js';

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
  @ApiOperation({ summary: 'Add a domain and make its DKIM key' })
  @ApiLike(DOMAIN, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateDomainDto) body: unknown) {
    return this.domains.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List domains' })
  @ApiListOf(SUMMARY)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.domains.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a domain and the DNS record to set' })
  @ApiLike(DOMAIN)
  get(@AccountId() accountId: string, @Id('Domain') id: string) {
    return this.domains.get(accountId, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: "Check a domain's options; only the defaults are supported" })
  @ApiLike(REFERENCE)
  update(
    @AccountId() accountId: string,
    @Id('Domain') id: string,
    @JsonBody(UpdateDomainDto) body: unknown,
  ) {
    return this.domains.update(accountId, id, body);
  }

  @Post(':id/verify')
  @HttpCode(200)
  @ApiOperation({ summary: 'Look for the DKIM record in DNS' })
  @ApiLike({ ...REFERENCE, status: 'verified' })
  verify(@AccountId() accountId: string, @Id('Domain') id: string, @JsonBody() body: unknown) {
    return this.domains.verify(accountId, id, body);
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a domain and its key' })
  @ApiLike({ ...REFERENCE, deleted: true })
  remove(@AccountId() accountId: string, @Id('Domain') id: string) {
    return this.domains.remove(accountId, id);
  }

  @Get(':id/connect-link')
  @ApiOperation({ summary: 'Says that no DNS provider can be set up by a link' })
  @ApiLike(NO_CONNECT_LINK)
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
