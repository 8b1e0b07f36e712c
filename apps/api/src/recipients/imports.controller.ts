import { Controller, Get, Post, Query, Req, StreamableFile } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import {
  Importer,
  ImportOptionsDto,
  ImportReport,
  ImportView,
  Lists,
  PastImports,
} from '#paper/recipients';
import { ApiData, ApiFile, ApiPage } from '../http/api-docs.js';
import { AccountId, Id, IdAfterInput } from '../http/route.js';
import { withUpload } from '../http/upload.js';
import { ApiListFile, LIST_FILE } from './list-file.js';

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
    // Before the upload, so that a wrong id does not cost a whole file.
    await this.lists.get(accountId, listId);
    const data = await withUpload(request, LIST_FILE, (upload) =>
      this.importer.intoList(accountId, listId, upload),
    );
    return { data };
  }

  @Get()
  @ApiOperation({ summary: "List a list's imports, newest first" })
  @ApiPage(ImportView)
  page(@AccountId() accountId: string, @IdAfterInput() listId: string, @Query() query: unknown) {
    return this.past.page(accountId, listId, query);
  }

  @Get(':importId')
  @ApiOperation({ summary: "Get an import's counts" })
  @ApiData(ImportView)
  async get(
    @AccountId() accountId: string,
    @Id('List') listId: string,
    @Id('Import', 'importId') id: string,
  ) {
    return { data: await this.past.get(accountId, listId, id) };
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
