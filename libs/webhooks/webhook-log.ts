import { Injectable } from '@nestjs/common';
import { Jobs, restartRepeatable } from '#handover';
import { Database } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { isId } from '#platform/ids';
import { entityReader, resendList, type ListQuery, type ResendList } from '#platform/paging';
import { WEBHOOK_CHANNEL } from './sql/insert-events.js';
import { findEvent, listEvents } from './sql/read-events.js';
import {
  attemptView,
  type WebhookAttemptView,
  type WebhookEventReference,
  type WebhookEventSummary,
  type WebhookEventView,
} from './views.js';
import { WebhookAttempt } from './webhook-attempt.entity.js';
import { Webhooks } from './webhooks.js';

/** What was sent to a webhook, and how each attempt went. */
@Injectable()
export class WebhookLog {
  constructor(
    private readonly db: Database,
    private readonly webhooks: Webhooks,
    private readonly jobs: Jobs,
  ) {}

  async list(
    accountId: string,
    webhookId: string,
    query: ListQuery,
  ): Promise<ResendList<WebhookEventSummary>> {
    await this.webhooks.find(accountId, webhookId);
    return resendList(query, (window) => listEvents(this.db, webhookId, window));
  }

  async get(accountId: string, webhookId: string, id: string): Promise<WebhookEventView> {
    const { event } = await this.find(accountId, webhookId, id);
    return { object: 'webhook_event', ...event, payload: JSON.parse(event.payload) as unknown };
  }

  async attempts(
    accountId: string,
    webhookId: string,
    eventId: string,
    query: ListQuery,
  ): Promise<ResendList<WebhookAttemptView>> {
    await this.find(accountId, webhookId, eventId);
    return resendList(
      query,
      entityReader(this.db.repository(WebhookAttempt), { eventId }, attemptView),
    );
  }

  async replay(accountId: string, webhookId: string, id: string): Promise<WebhookEventReference> {
    const { webhook, event } = await this.find(accountId, webhookId, id);
    if (webhook.status !== 'enabled') {
      throw invalid('status', 'This webhook is disabled. Enable it before replaying an event.');
    }
    await restartRepeatable(this.db, WEBHOOK_CHANNEL.name, event.id);
    this.jobs.enqueue(WEBHOOK_CHANNEL, { accountId, lane: webhook.id }, [event.id]);
    return { object: 'webhook_event', id: event.id };
  }

  private async find(accountId: string, webhookId: string, id: string) {
    const webhook = await this.webhooks.find(accountId, webhookId);
    const event = isId(id) && (await findEvent(this.db, webhookId, id));
    if (!event) throw notFound('Webhook event');
    return { webhook, event };
  }
}
