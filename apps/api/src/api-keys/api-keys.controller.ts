import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { ListQuery } from '#database';
import { Documented, DocumentedList, EXAMPLE_ID, EXAMPLE_TIME } from '../http/resend-docs.js';
import { AccountId, Id } from '../http/route.js';
import { CreateApiKeyDto, RenameApiKeyDto } from './api-key.dto.js';
import { OwnKeys } from './own-keys.js';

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
  constructor(private readonly keys: OwnKeys) {}

  @Post()
  @Documented('Create a key; its token is shown only here', { ...REFERENCE, token: 'so_…' }, 201)
  create(@AccountId() accountId: string, @Body() dto: CreateApiKeyDto) {
    return this.keys.create(accountId, dto);
  }

  @Get()
  @DocumentedList('List keys', KEY)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.keys.list(accountId, query);
  }

  @Patch(':id')
  @Documented('Rename a key', REFERENCE)
  rename(@AccountId() accountId: string, @Id('API key') id: string, @Body() dto: RenameApiKeyDto) {
    return this.keys.rename(accountId, id, dto.name);
  }

  @Delete(':id')
  @Documented('Revoke a key', { ...REFERENCE, deleted: true })
  revoke(@AccountId() accountId: string, @Id('API key') id: string) {
    return this.keys.revoke(accountId, id);
  }
}
