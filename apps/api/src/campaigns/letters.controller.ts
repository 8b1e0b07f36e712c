import { Body, Controller, Get, HttpCode, Post, Query, StreamableFile } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { ResolveDto } from '#handover';
import { Decisions, LetterQuery, Letters } from '#paper/campaigns';
import { PageQuery } from '#platform/paging';
import { ApiData, ApiFile, ApiPage } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';
import { Batch, Letter } from './views.js';

@ApiTags('Letters')
@Controller('api/v1')
export class LettersController {
  constructor(
    private readonly letters: Letters,
    private readonly decisions: Decisions,
  ) {}

  @Get('campaigns/:id/letters')
  @ApiOperation({ summary: "List a campaign's letters, in the order of its list" })
  @ApiPage(Letter)
  list(@AccountId() accountId: string, @Id('Campaign') id: string, @Query() query: LetterQuery) {
    return this.letters.list(accountId, id, query);
  }

  @Get('letters/:id')
  @ApiOperation({ summary: 'Get a letter' })
  @ApiData(Letter)
  async get(@AccountId() accountId: string, @Id('Letter') id: string) {
    return { data: await this.letters.get(accountId, id) };
  }

  @Get('letters/:id/pdf')
  @ApiOperation({ summary: 'Get a letter as a PDF' })
  @ApiFile('application/pdf')
  async pdf(@AccountId() accountId: string, @Id('Letter') id: string) {
    return new StreamableFile(await this.letters.pdf(accountId, id), {
      type: 'application/pdf',
      disposition: `inline; filename="${id}.pdf"`,
    });
  }

  @Post('letters/:id/resolve')
  @HttpCode(200)
  @ApiOperation({
    summary: 'Settle an unknown letter',
    description: "Given a batch's id, it settles the whole batch and answers with that.",
  })
  @ApiData(Letter)
  async resolve(
    @AccountId() accountId: string,
    @Id('Letter') id: string,
    @Body() body: ResolveDto,
  ) {
    return { data: await this.decisions.resolveLetter(accountId, id, body) };
  }

  @Get('campaigns/:id/batches')
  @ApiOperation({ summary: "List a campaign's batches" })
  @ApiPage(Batch)
  batches(@AccountId() accountId: string, @Id('Campaign') id: string, @Query() query: PageQuery) {
    return this.letters.batches(accountId, id, query);
  }

  @Get('batches/:id')
  @ApiOperation({ summary: 'Get a batch' })
  @ApiData(Batch)
  async batch(@AccountId() accountId: string, @Id('Batch') id: string) {
    return { data: await this.letters.batch(accountId, id) };
  }

  @Post('batches/:id/resolve')
  @HttpCode(200)
  @ApiOperation({ summary: 'Settle every unknown letter of a batch' })
  @ApiData(Batch)
  async resolveBatch(
    @AccountId() accountId: string,
    @Id('Batch') id: string,
    @Body() body: ResolveDto,
  ) {
    return { data: await this.decisions.resolveBatch(accountId, id, body) };
  }
}
