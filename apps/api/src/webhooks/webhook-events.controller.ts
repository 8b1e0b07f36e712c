import { Controller, Get, HttpCode, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { ListQuery } from '#platform/paging';
import {
  WebhookAttemptView,
  WebhookEventReference,
  WebhookEventSummary,
  WebhookEventView,
  WebhookLog,
} from '#webhooks';
import { ApiListOf, ApiView } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';

const EventId = () => Id('Webhook event', 'eventId');

@ApiTags('Webhooks')
@Controller('webhooks/:id/events')
export class WebhookEventsController {
  constructor(private readonly log: WebhookLog) {}

  @Get()
  @ApiOperation({ summary: "List a webhook's events" })
  @ApiListOf(WebhookEventSummary)
  list(@AccountId() accountId: string, @Id('Webhook') id: string, @Query() query: ListQuery) {
    return this.log.list(accountId, id, query);
  }

  @Get(':eventId')
  @ApiOperation({ summary: 'Get an event' })
  @ApiView(WebhookEventView)
  get(@AccountId() accountId: string, @Id('Webhook') id: string, @EventId() eventId: string) {
    return this.log.get(accountId, id, eventId);
  }

  @Get(':eventId/attempts')
  @ApiOperation({ summary: "List an event's attempts" })
  @ApiListOf(WebhookAttemptView)
  attempts(
    @AccountId() accountId: string,
    @Id('Webhook') id: string,
    @EventId() eventId: string,
    @Query() query: ListQuery,
  ) {
    return this.log.attempts(accountId, id, eventId, query);
  }

  @Post(':eventId/replay')
  @HttpCode(200)
  @ApiOperation({ summary: 'Send an event again, under the same id' })
  @ApiView(WebhookEventReference)
  replay(@AccountId() accountId: string, @Id('Webhook') id: string, @EventId() eventId: string) {
    return this.log.replay(accountId, id, eventId);
  }
}
