import { Body, Controller, Delete, Get, Post, Query, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { DoNotMail, DoNotMailDto, DoNotMailImportDto, ImportReport } from '#paper/recipients';
import { PageQuery } from '#platform/paging';
import { ApiData, ApiDeleted, ApiPage } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';
import { ApiListFile, withListFile } from './list-file.js';
import { doNotMailView, DoNotMailView, viewPage } from './views.js';

const ENTRY = 'Do-not-mail entry';

@ApiTags('Do not mail')
@Controller('api/v1/do-not-mail')
export class DoNotMailController {
  constructor(private readonly doNotMail: DoNotMail) {}

  @Post()
  @ApiOperation({
    summary: 'Stop letters to a person or an address',
    description: '200 if already stopped.',
  })
  @ApiData(DoNotMailView, 201)
  @ApiData(DoNotMailView)
  async add(
    @AccountId() accountId: string,
    @Body() body: DoNotMailDto,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const { entry, created } = await this.doNotMail.add(accountId, body);
    reply.status(created ? 201 : 200);
    return { data: doNotMailView(entry) };
  }

  @Post('imports')
  @ApiOperation({ summary: 'Stop letters to everyone in a file' })
  @ApiListFile(DoNotMailImportDto)
  @ApiData(ImportReport, 201)
  async import(@AccountId() accountId: string, @Req() request: FastifyRequest) {
    return {
      data: await withListFile(request, DoNotMailImportDto, (source) =>
        this.doNotMail.import(accountId, source, source.scope),
      ),
    };
  }

  @Get()
  @ApiOperation({ summary: 'List entries, newest first' })
  @ApiPage(DoNotMailView)
  async page(@AccountId() accountId: string, @Query() query: PageQuery) {
    return viewPage(await this.doNotMail.page(accountId, query), doNotMailView);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get an entry' })
  @ApiData(DoNotMailView)
  async get(@AccountId() accountId: string, @Id(ENTRY) id: string) {
    return { data: doNotMailView(await this.doNotMail.get(accountId, id)) };
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Allow letters again' })
  @ApiDeleted()
  async remove(@AccountId() accountId: string, @Id(ENTRY) id: string) {
    await this.doNotMail.remove(accountId, id);
    return { data: { id, deleted: true } };
  }
}
