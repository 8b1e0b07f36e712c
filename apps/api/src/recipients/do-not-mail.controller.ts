import { Controller, Delete, Get, Post, Query, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  DoNotMail,
  DoNotMailDto,
  DoNotMailImportDto,
  DoNotMailView,
  ImportReport,
} from '#paper/recipients';
import { ApiData, ApiDeleted, ApiPage } from '../http/api-docs.js';
import { AccountId, Id, JsonBody } from '../http/route.js';
import { withUpload } from '../http/upload.js';
import { ApiListFile, LIST_FILE } from './list-file.js';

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
    @JsonBody(DoNotMailDto) body: unknown,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const { entry, created } = await this.doNotMail.add(accountId, body);
    reply.status(created ? 201 : 200);
    return { data: entry };
  }

  @Post('imports')
  @ApiOperation({ summary: 'Stop letters to everyone in a file' })
  @ApiListFile(DoNotMailImportDto)
  @ApiData(ImportReport, 201)
  async import(@AccountId() accountId: string, @Req() request: FastifyRequest) {
    const data = await withUpload(request, LIST_FILE, (upload) =>
      this.doNotMail.import(accountId, upload),
    );
    return { data };
  }

  @Get()
  @ApiOperation({ summary: 'List entries, newest first' })
  @ApiPage(DoNotMailView)
  page(@AccountId() accountId: string, @Query() query: unknown) {
    return this.doNotMail.page(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get an entry' })
  @ApiData(DoNotMailView)
  async get(@AccountId() accountId: string, @Id(ENTRY) id: string) {
    return { data: await this.doNotMail.get(accountId, id) };
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Allow letters again' })
  @ApiDeleted()
  async remove(@AccountId() accountId: string, @Id(ENTRY) id: string) {
    await this.doNotMail.remove(accountId, id);
    return { data: { id, deleted: true } };
  }
}
