import { Controller, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiQuery, ApiTags } from '@nestjs/swagger';
import {
  AddSuppressionDto,
  AddSuppressionsDto,
  RemoveSuppressionsDto,
  Suppressions,
} from '#email/suppressions';
import type { ListQuery } from '#platform/paging';
import { ApiLike, ApiListOf, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId, JsonBody } from '../http/route.js';

const REFERENCE = { object: 'suppression', id: EXAMPLE_ID };
const REMOVED = { ...REFERENCE, deleted: true };
const SUPPRESSION = {
  id: EXAMPLE_ID,
  email: 'ann@example.com',
  origin: 'manual',
  source_id: null,
  created_at: EXAMPLE_TIME,
};

@ApiTags('Suppressions')
@Controller('suppressions')
export class SuppressionsController {
  constructor(private readonly suppressions: Suppressions) {}

  @Post()
  @ApiOperation({ summary: 'Stop email to an address' })
  @ApiLike(REFERENCE, 201)
  add(@AccountId() accountId: string, @JsonBody(AddSuppressionDto) body: unknown) {
    return this.suppressions.add(accountId, body);
  }

  @Post('batch/add')
  @ApiOperation({ summary: 'Stop email to up to 100 addresses' })
  @ApiLike({ data: [REFERENCE] }, 201)
  addMany(@AccountId() accountId: string, @JsonBody(AddSuppressionsDto) body: unknown) {
    return this.suppressions.addMany(accountId, body);
  }

  @Post('batch/remove')
  @HttpCode(200)
  @ApiOperation({ summary: 'Remove up to 100 suppressions, by address or by id' })
  @ApiLike({ data: [REMOVED] })
  removeMany(@AccountId() accountId: string, @JsonBody(RemoveSuppressionsDto) body: unknown) {
    return this.suppressions.removeMany(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List suppressions' })
  @ApiListOf(SUPPRESSION)
  @ApiQuery({ name: 'origin', required: false, enum: ['bounce', 'complaint', 'manual'] })
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.suppressions.list(accountId, query);
  }

  @Get(':idOrEmail')
  @ApiOperation({ summary: 'Get a suppression' })
  @ApiLike({ ...REFERENCE, ...SUPPRESSION })
  get(@AccountId() accountId: string, @Param('idOrEmail') idOrEmail: string) {
    return this.suppressions.get(accountId, idOrEmail);
  }

  @Delete(':idOrEmail')
  @ApiOperation({ summary: 'Remove a suppression' })
  @ApiLike(REMOVED)
  remove(@AccountId() accountId: string, @Param('idOrEmail') idOrEmail: string) {
    return this.suppressions.remove(accountId, idOrEmail);
  }
}
