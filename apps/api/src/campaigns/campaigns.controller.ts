import { Body, Controller, Get, HttpCode, Patch, Post, Query, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  CampaignCreator,
  CampaignReader,
  CreateCampaignDto,
  Decisions,
  Previewer,
  UpdateCampaignDto,
} from '#paper/campaigns';
import { MAX_FILE_BYTES } from '#paper/tables';
import { Refusal } from '#platform/errors';
import { PageQuery } from '#platform/paging';
import { ApiData, ApiPage } from '../http/api-docs.js';
import { keyHeaderOf, sayIfReplayed } from '../http/keyed.js';
import { AccountId, callerOf, Id, Route } from '../http/route.js';
import { withUpload } from '../http/upload.js';
import { ApiListFile } from '../recipients/list-file.js';
import { Campaign, NewCampaign, Preview } from './views.js';

const UPLOAD = {
  fileField: 'file',
  maxBytes: MAX_FILE_BYTES,
  json: ['mapping', 'qrCode', 'recipients'],
};
const bodyLimit = 32 * 1024 * 1024;

@ApiTags('Campaigns')
@Controller('api/v1/campaigns')
export class CampaignsController {
  constructor(
    private readonly creator: CampaignCreator,
    private readonly previewer: Previewer,
    private readonly reader: CampaignReader,
    private readonly decisions: Decisions,
  ) {}

  @Post()
  @Route({ idempotent: true, bodyLimit })
  @ApiOperation({
    summary: 'Create a campaign',
    description: 'A replay is a 200 with the campaign as it is now.',
  })
  @ApiListFile(CreateCampaignDto, { orJson: true })
  @ApiData(NewCampaign, 201)
  @ApiData(Campaign)
  async create(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply) {
    const { answer, data } = await withUpload(request, UPLOAD, (upload) =>
      this.creator.create(callerOf(request).account, keyHeaderOf(request), upload),
    );
    sayIfReplayed(reply.status(answer.replayed ? 200 : 201), answer);
    return { data };
  }

  @Post('preview')
  @HttpCode(200)
  @Route({ bodyLimit })
  @ApiOperation({ summary: 'Count what a campaign would print, sending nothing' })
  @ApiListFile(CreateCampaignDto, { orJson: true })
  @ApiData(Preview)
  async preview(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply) {
    const gone = new AbortController();
    reply.raw.once('close', () => gone.abort(new Refusal(400, 'aborted', 'The client went away')));
    const data = await withUpload(request, UPLOAD, (upload) =>
      this.previewer.preview(callerOf(request).account.id, upload, gone.signal),
    );
    return { data };
  }

  @Get()
  @ApiOperation({ summary: 'List campaigns, newest first' })
  @ApiPage(Campaign)
  list(@AccountId() accountId: string, @Query() query: PageQuery) {
    return this.reader.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a campaign, with its status and progress' })
  @ApiData(Campaign)
  async get(@AccountId() accountId: string, @Id('Campaign') id: string) {
    return { data: await this.reader.get(accountId, id) };
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Rename a campaign, or move its sendAt while it is pending' })
  @ApiData(Campaign)
  async update(
    @AccountId() accountId: string,
    @Id('Campaign') id: string,
    @Body() body: UpdateCampaignDto,
  ) {
    return { data: await this.decisions.update(accountId, id, body) };
  }

  @Post(':id/cancel')
  @HttpCode(200)
  @ApiOperation({ summary: 'Stop every letter not yet handed over' })
  @ApiData(Campaign)
  async cancel(@AccountId() accountId: string, @Id('Campaign') id: string) {
    return { data: await this.decisions.cancel(accountId, id) };
  }

  @Post(':id/retry')
  @HttpCode(200)
  @ApiOperation({ summary: 'Send the letters known not to have gone out' })
  @ApiData(Campaign)
  async retry(@AccountId() accountId: string, @Id('Campaign') id: string) {
    return { data: await this.decisions.retry(accountId, id) };
  }
}
