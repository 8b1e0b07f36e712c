import { Injectable } from '@nestjs/common';
import { Jobs, restartRepeatable } from '#handover';
import { Database } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { isId } from '#platform/ids';
import { entityReader, resendList, type ListQuery } from '#platform/paging';
import { WEBHOOK_CHANNEL } from './sql/insert-events.js';
import { findEvent, listEvents } from './sql/read-events.js';
import { WebhookAttempt } from './webhook-attempt.entity.js';
import { Webhooks } from './webhooks.js';

const attemptView = ({ id, httpStatusCode, response, sentAt }: WebhookAttempt) => ({
  id,
  http_status_code: httpStatusCode,
  response,
  sent_at: sentAt,
});

/** What was sent to a webhook, and how each attempt went. */
@Injectable()
export class WebhookLog {
  constructor(
    private readonly db: Database,
    private readonly webhooks: Webhooks,
    private readonly jobs: Jobs,
  ) {}

  async list(accountId: string, webhookId: string, query: ListQuery) {
    await this.webhooks.find(accountId, webhookId);
    return resendList(query, (window) => listEvents(this.db, webhookId, window));
  }

  async get(accountId: string, webhookId: string, id: string) {
    const { event } = await this.find(accountId, webhookId, id);
    return { object: 'webhook_event', ...event, payload: JSON.parse(event.payload) as unknown };
  }

  async attempts(accountId: string, webhookId: string, eventId: string, query: ListQuery) {
    await this.find(accountId, webhookId, eventId);
    return resendList(
      query,
      entityReader(this.db.repository(WebhookAttempt), { eventId }, attemptView),
    );
  }

  async replay(accountId: string, webhookId: string, id: string) {
    const { webhook, event } = await this.find(accountId, webhookId, id);
    if (webhook.status !== 'enabled') {
      throw invalid('status', 'This webhook is disabled. Enable it before replaying an event.');
    }
    await restartRepeatable(this.db, WEBHOOK_CHANNEL.name, event.id);
    this.jobs.enqueue(WEBHOOK_CHANNEL, webhook.id, [event.id]);
    return { object: 'webhook_event', id: event.id };
  }

  private async find(accountId: string, webhookId: string, id: string) {
    const webhook = await this.webhooks.find(accountId, webhookId);
    const event = isId(id) && (await findEvent(this.db, webhookId, id));
    if (!event) throw notFound('Webhook event');
    return { webhook, event };
  }
}
