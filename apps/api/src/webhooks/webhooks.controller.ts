import { Controller, Delete, Get, HttpCode, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { ListQuery } from '#platform/paging';
import {
  CreatedWebhook,
  CreateWebhookDto,
  DeletedWebhook,
  UpdatedWebhook,
  UpdateWebhookDto,
  Webhooks,
  WebhookSecret,
  WebhookSummary,
  WebhookView,
} from '#webhooks';
import { ApiListOf, ApiView } from '../http/api-docs.js';
import { AccountId, Id, JsonBody } from '../http/route.js';
import { UpdateBody } from '../http/update-body.js';

@ApiTags('Webhooks')
@Controller('webhooks')
export class WebhooksController {
  constructor(private readonly webhooks: Webhooks) {}

  @Post()
  @ApiOperation({ summary: 'Create a webhook' })
  @ApiView(CreatedWebhook, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateWebhookDto) body: unknown) {
    return this.webhooks.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List webhooks' })
  @ApiListOf(WebhookSummary)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.webhooks.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a webhook' })
  @ApiView(WebhookView)
  get(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.get(accountId, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change, disable or enable a webhook' })
  @ApiView(UpdatedWebhook)
  update(
    @AccountId() accountId: string,
    @Id('Webhook') id: string,
    @UpdateBody(UpdateWebhookDto, 'webhook_id') body: unknown,
  ) {
    return this.webhooks.update(accountId, id, body);
  }

  @Post(':id/signing-secret/rotate')
  @HttpCode(200)
  @ApiOperation({ summary: 'Replace the signing secret; the old one also signs for 24 hours' })
  @ApiView(WebhookSecret)
  rotateSigningSecret(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.rotateSigningSecret(accountId, id);
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a webhook' })
  @ApiView(DeletedWebhook)
  remove(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.remove(accountId, id);
  }
}
