import { Controller, Delete, Get, HttpCode, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { ListQuery } from '#platform/paging';
import { CreateWebhookDto, UpdateWebhookDto, Webhooks } from '#webhooks';
import { ApiLike, ApiListOf, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId, Id, JsonBody } from '../http/route.js';

const REFERENCE = { object: 'webhook', id: EXAMPLE_ID };
const WITH_SECRET = { ...REFERENCE, signing_secret: 'whsec_…' };
const WEBHOOK = {
  id: EXAMPLE_ID,
  endpoint: 'https://example.com/hooks/mail',
  events: ['email.bounced'],
  status: 'enabled',
  created_at: EXAMPLE_TIME,
};

@ApiTags('Webhooks')
@Controller('webhooks')
export class WebhooksController {
  constructor(private readonly webhooks: Webhooks) {}

  @Post()
  @ApiOperation({ summary: 'Create a webhook' })
  @ApiLike(WITH_SECRET, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateWebhookDto) body: unknown) {
    return this.webhooks.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List webhooks' })
  @ApiListOf(WEBHOOK)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.webhooks.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a webhook' })
  @ApiLike({ ...WITH_SECRET, ...WEBHOOK })
  get(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.get(accountId, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change, disable or enable a webhook' })
  @ApiLike(REFERENCE)
  update(
    @AccountId() accountId: string,
    @Id('Webhook') id: string,
    @JsonBody(UpdateWebhookDto) body: unknown,
  ) {
    return this.webhooks.update(accountId, id, body);
  }

  @Post(':id/signing-secret/rotate')
  @HttpCode(200)
  @ApiOperation({ summary: 'Replace the signing secret; the old one also signs for 24 hours' })
  @ApiLike(WITH_SECRET)
  rotateSigningSecret(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.rotateSigningSecret(accountId, id);
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a webhook' })
  @ApiLike({ ...REFERENCE, deleted: true })
  remove(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.remove(accountId, id);
  }
}
