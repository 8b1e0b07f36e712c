import { Controller, Get, HttpCode, Post, Query, StreamableFile } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { ResolveDto } from '#handover';
import { CampaignActions, LetterQuery, Letters } from '#paper/campaigns';
import { BatchView, LetterView } from '#paper/letters';
import { ApiData, ApiDataUnchecked, ApiFile, ApiPage } from '../http/api-docs.js';
import { AccountId, Id, IdAfterInput, JsonBody } from '../http/route.js';

@ApiTags('Letters')
@Controller('api/v1')
export class LettersController {
  constructor(
    private readonly letters: Letters,
    private readonly actions: CampaignActions,
  ) {}

  @Get('campaigns/:id/letters')
  @ApiOperation({ summary: "List a campaign's letters, in the order of its list" })
  @ApiPage(LetterView, LetterQuery)
  list(@AccountId() accountId: string, @IdAfterInput() id: string, @Query() query: unknown) {
    return this.letters.list(accountId, id, query);
  }

  @Get('letters/:id')
  @ApiOperation({ summary: 'Get a letter' })
  @ApiData(LetterView)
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
  @ApiDataUnchecked(LetterView)
  async resolve(
    @AccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(ResolveDto) body: unknown,
  ) {
    return { data: await this.actions.resolveLetter(accountId, id, body) };
  }

  @Get('campaigns/:id/batches')
  @ApiOperation({ summary: "List a campaign's batches" })
  @ApiPage(BatchView)
  batches(@AccountId() accountId: string, @IdAfterInput() id: string, @Query() query: unknown) {
    return this.letters.batches(accountId, id, query);
  }

  @Get('batches/:id')
  @ApiOperation({ summary: 'Get a batch' })
  @ApiData(BatchView)
  async batch(@AccountId() accountId: string, @Id('Batch') id: string) {
    return { data: await this.letters.batch(accountId, id) };
  }

  @Post('batches/:id/resolve')
  @HttpCode(200)
  @ApiOperation({ summary: 'Settle every unknown letter of a batch' })
  @ApiData(BatchView)
  async resolveBatch(
    @AccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(ResolveDto) body: unknown,
  ) {
    return { data: await this.actions.resolveBatch(accountId, id, body) };
  }
}
