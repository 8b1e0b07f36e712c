import { Controller, Get, HttpCode, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { ListQuery } from '#platform/paging';
import { WebhookLog } from '#webhooks';
import { ApiLike, ApiListOf, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';

const EVENT = { id: EXAMPLE_ID, type: 'email.sent', created_at: EXAMPLE_TIME, status: 'success' };
const PAYLOAD = { type: 'email.sent', created_at: EXAMPLE_TIME, data: { email_id: EXAMPLE_ID } };
const ATTEMPT = { id: EXAMPLE_ID, http_status_code: 200, response: 'OK', sent_at: EXAMPLE_TIME };

const EventId = () => Id('Webhook event', 'eventId');

@ApiTags('Webhooks')
@Controller('webhooks/:id/events')
export class WebhookEventsController {
  constructor(private readonly log: WebhookLog) {}

  @Get()
  @ApiOperation({ summary: "List a webhook's events" })
  @ApiListOf(EVENT)
  list(@AccountId() accountId: string, @Id('Webhook') id: string, @Query() query: ListQuery) {
    return this.log.list(accountId, id, query);
  }

  @Get(':eventId')
  @ApiOperation({ summary: 'Get an event' })
  @ApiLike({
    object: 'webhook_event',
    ...EVENT,
    next_attempt_at: null,
    payload: PAYLOAD,
  })
  get(@AccountId() accountId: string, @Id('Webhook') id: string, @EventId() eventId: string) {
    return this.log.get(accountId, id, eventId);
  }

  @Get(':eventId/attempts')
  @ApiOperation({ summary: "List an event's attempts" })
  @ApiListOf(ATTEMPT)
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
  @ApiLike({ object: 'webhook_event', id: EXAMPLE_ID })
  replay(@AccountId() accountId: string, @Id('Webhook') id: string, @EventId() eventId: string) {
    return this.log.replay(accountId, id, eventId);
  }
}
