import { Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import {
  AccountKeys,
  ApiKeyReference,
  ApiKeySummary,
  CreateApiKeyDto,
  CreatedApiKey,
  DeletedApiKey,
  RenameApiKeyDto,
} from '#email/api-keys';
import type { ListQuery } from '#platform/paging';
import { ApiListOf, ApiView } from '../http/api-docs.js';
import { AccountId, Id, IdAfterInput, JsonBody } from '../http/route.js';
import { UpdateBody } from '../http/update-body.js';

@ApiTags('API keys')
@Controller('api-keys')
export class ApiKeysController {
  constructor(private readonly keys: AccountKeys) {}

  @Post()
  @ApiOperation({ summary: 'Create a key; its token is shown only here' })
  @ApiView(CreatedApiKey, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateApiKeyDto) body: unknown) {
    return this.keys.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List keys' })
  @ApiListOf(ApiKeySummary)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.keys.list(accountId, query);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Rename a key' })
  @ApiView(ApiKeyReference)
  rename(
    @AccountId() accountId: string,
    @IdAfterInput() id: string,
    @UpdateBody(RenameApiKeyDto, 'api_key_id') body: unknown,
  ) {
    return this.keys.rename(accountId, id, body);
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Revoke a key' })
  @ApiView(DeletedApiKey)
  revoke(@AccountId() accountId: string, @Id('API key') id: string) {
    return this.keys.revoke(accountId, id);
  }
}
