import { Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { AccountKeys, CreateApiKeyDto, RenameApiKeyDto } from '#email/api-keys';
import type { ListQuery } from '#platform/paging';
import { ApiLike, ApiListOf, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId, Id, IdAfterInput, JsonBody } from '../http/route.js';

const REFERENCE = { object: 'api_key', id: EXAMPLE_ID };
const KEY = {
  id: EXAMPLE_ID,
  name: 'production',
  permission: 'full_access',
  domain_id: null,
  created_at: EXAMPLE_TIME,
  last_used_at: null,
};

@ApiTags('API keys')
@Controller('api-keys')
export class ApiKeysController {
  constructor(private readonly keys: AccountKeys) {}

  @Post()
  @ApiOperation({ summary: 'Create a key; its token is shown only here' })
  @ApiLike({ ...REFERENCE, token: 'so_…' }, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateApiKeyDto) body: unknown) {
    return this.keys.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List keys' })
  @ApiListOf(KEY)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.keys.list(accountId, query);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Rename a key' })
  @ApiLike(REFERENCE)
  rename(
    @AccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(RenameApiKeyDto) body: unknown,
  ) {
    return this.keys.rename(accountId, id, body);
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Revoke a key' })
  @ApiLike({ ...REFERENCE, deleted: true })
  revoke(@AccountId() accountId: string, @Id('API key') id: string) {
    return this.keys.revoke(accountId, id);
  }
}
