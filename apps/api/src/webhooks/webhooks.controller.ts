import { Body, Controller, Delete, Get, HttpCode, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import type { ListQuery } from '#database';
import { CreateWebhookDto, UpdateWebhookDto, Webhooks } from '#webhooks';
import { Documented, DocumentedList, EXAMPLE_ID, EXAMPLE_TIME } from '../http/resend-docs.js';
import { AccountId, Id } from '../http/route.js';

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
  @ApiBody({ type: CreateWebhookDto })
  @Documented('Create a webhook', WITH_SECRET, 201)
  create(@AccountId() accountId: string, @Body() body: unknown) {
    return this.webhooks.create(accountId, body);
  }

  @Get()
  @DocumentedList('List webhooks', WEBHOOK)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.webhooks.list(accountId, query);
  }

  @Get(':id')
  @Documented('Get a webhook', { ...WITH_SECRET, ...WEBHOOK })
  get(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.get(accountId, id);
  }

  @Patch(':id')
  @ApiBody({ type: UpdateWebhookDto })
  @Documented('Change, disable or enable a webhook', REFERENCE)
  update(@AccountId() accountId: string, @Id('Webhook') id: string, @Body() body: unknown) {
    return this.webhooks.update(accountId, id, body);
  }

  @Post(':id/signing-secret/rotate')
  @HttpCode(200)
  @Documented('Replace the signing secret; the old one also signs for 24 hours', WITH_SECRET)
  rotateSigningSecret(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.rotateSigningSecret(accountId, id);
  }

  @Delete(':id')
  @Documented('Delete a webhook', { ...REFERENCE, deleted: true })
  remove(@AccountId() accountId: string, @Id('Webhook') id: string) {
    return this.webhooks.remove(accountId, id);
  }
}
