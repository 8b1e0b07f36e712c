import { Controller, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiQuery, ApiTags } from '@nestjs/swagger';
import {
  AddedSuppressions,
  AddSuppressionDto,
  AddSuppressionsDto,
  DeletedSuppression,
  DeletedSuppressions,
  RemoveSuppressionsDto,
  SuppressionReference,
  Suppressions,
  SuppressionSummary,
  SuppressionView,
} from '#email/suppressions';
import type { ListQuery } from '#platform/paging';
import { ApiListOf, ApiView } from '../http/api-docs.js';
import { AccountId, JsonBody } from '../http/route.js';

@ApiTags('Suppressions')
@Controller('suppressions')
export class SuppressionsController {
  constructor(private readonly suppressions: Suppressions) {}

  @Post()
  @ApiOperation({ summary: 'Stop email to an address' })
  @ApiView(SuppressionReference, 201)
  add(@AccountId() accountId: string, @JsonBody(AddSuppressionDto) body: unknown) {
    return this.suppressions.add(accountId, body);
  }

  @Post('batch/add')
  @ApiOperation({ summary: 'Stop email to up to 100 addresses' })
  @ApiView(AddedSuppressions, 201)
  addMany(@AccountId() accountId: string, @JsonBody(AddSuppressionsDto) body: unknown) {
    return this.suppressions.addMany(accountId, body);
  }

  @Post('batch/remove')
  @HttpCode(200)
  @ApiOperation({ summary: 'Remove up to 100 suppressions, by address or by id' })
  @ApiView(DeletedSuppressions)
  removeMany(@AccountId() accountId: string, @JsonBody(RemoveSuppressionsDto) body: unknown) {
    return this.suppressions.removeMany(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List suppressions' })
  @ApiListOf(SuppressionSummary)
  @ApiQuery({ name: 'origin', required: false, enum: ['bounce', 'complaint', 'manual'] })
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.suppressions.list(accountId, query);
  }

  @Get(':idOrEmail')
  @ApiOperation({ summary: 'Get a suppression' })
  @ApiView(SuppressionView)
  get(@AccountId() accountId: string, @Param('idOrEmail') idOrEmail: string) {
    return this.suppressions.get(accountId, idOrEmail);
  }

  @Delete(':idOrEmail')
  @ApiOperation({ summary: 'Remove a suppression' })
  @ApiView(DeletedSuppression)
  remove(@AccountId() accountId: string, @Param('idOrEmail') idOrEmail: string) {
    return this.suppressions.remove(accountId, idOrEmail);
  }
}
