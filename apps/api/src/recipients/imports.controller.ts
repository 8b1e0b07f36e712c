import { Controller, Get, Post, Query, Req, StreamableFile } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Importer, ImportOptionsDto, ImportReport, Lists, PastImports } from '#paper/recipients';
import { PageQuery } from '#platform/paging';
import { ApiData, ApiFile, ApiPage } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';
import { ApiListFile, withListFile } from './list-file.js';
import { importView, ImportView, viewPage } from './views.js';

@ApiTags('Lists')
@Controller('api/v1/lists/:id/imports')
export class ImportsController {
  constructor(
    private readonly lists: Lists,
    private readonly importer: Importer,
    private readonly past: PastImports,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Import a CSV, TSV or XLSX file into a list' })
  @ApiListFile(ImportOptionsDto)
  @ApiData(ImportReport, 201)
  async create(
    @AccountId() accountId: string,
    @Id('List') listId: string,
    @Req() request: FastifyRequest,
  ) {
    await this.lists.get(accountId, listId);
    return {
      data: await withListFile(request, ImportOptionsDto, (source) =>
        this.importer.intoList(accountId, listId, source, { dedupe: source.dedupe }),
      ),
    };
  }

  @Get()
  @ApiOperation({ summary: "List a list's imports, newest first" })
  @ApiPage(ImportView)
  async page(
    @AccountId() accountId: string,
    @Id('List') listId: string,
    @Query() query: PageQuery,
  ) {
    return viewPage(await this.past.page(accountId, listId, query), importView);
  }

  @Get(':importId')
  @ApiOperation({ summary: "Get an import's counts" })
  @ApiData(ImportView)
  async get(
    @AccountId() accountId: string,
    @Id('List') listId: string,
    @Id('Import', 'importId') id: string,
  ) {
    return { data: importView(await this.past.get(accountId, listId, id)) };
  }

  @Get(':importId/rejected.csv')
  @ApiOperation({ summary: 'Download the rejected rows, with the reasons' })
  @ApiFile('text/csv')
  async rejected(
    @AccountId() accountId: string,
    @Id('List') listId: string,
    @Id('Import', 'importId') id: string,
  ) {
    return new StreamableFile(await this.past.rejectedCsv(accountId, listId, id), {
      type: 'text/csv; charset=utf-8',
      disposition: 'attachment; filename="rejected.csv"',
    });
  }
}
