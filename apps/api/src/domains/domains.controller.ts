import { All, Controller, Delete, Get, HttpCode, Patch, Post, Query } from '@nestjs/common';
import { ApiExcludeEndpoint, ApiOperation, ApiTags } from '@nestjs/swagger';
import {
  CreateDomainDto,
  DeletedDomain,
  DomainReference,
  Domains,
  DomainSummary,
  DomainVerification,
  DomainView,
  UpdateDomainDto,
} from '#email/domains';
import { Refusal } from '#platform/errors';
import type { ListQuery } from '#platform/paging';
import { ApiLike, ApiListOf, ApiView } from '../http/api-docs.js';
import { AccountId, Id, JsonBody } from '../http/route.js';
import { UpdateBody } from '../http/update-body.js';

const NO_CONNECT_LINK = { object: 'connect_link', supported: false };

@ApiTags('Domains')
@Controller('domains')
export class DomainsController {
  constructor(private readonly domains: Domains) {}

  @Post()
  @ApiOperation({ summary: 'Add a domain and make its DKIM key' })
  @ApiView(DomainView, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateDomainDto) body: unknown) {
    return this.domains.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List domains' })
  @ApiListOf(DomainSummary)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.domains.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a domain and the DNS record to set' })
  @ApiView(DomainView)
  get(@AccountId() accountId: string, @Id('Domain') id: string) {
    return this.domains.get(accountId, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: "Check a domain's options; only the defaults are supported" })
  @ApiView(DomainReference)
  update(
    @AccountId() accountId: string,
    @Id('Domain') id: string,
    @UpdateBody(UpdateDomainDto, 'domain_id') body: unknown,
  ) {
    return this.domains.update(accountId, id, body);
  }

  @Post(':id/verify')
  @HttpCode(200)
  @ApiOperation({ summary: 'Look for the DKIM record in DNS' })
  @ApiView(DomainVerification)
  verify(@AccountId() accountId: string, @Id('Domain') id: string, @JsonBody() body: unknown) {
    return this.domains.verify(accountId, id, body);
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a domain and its key' })
  @ApiView(DeletedDomain)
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
