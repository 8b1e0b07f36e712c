import { Injectable } from '@nestjs/common';
import type { Channel, Lease, Outcome } from '#handover';
import { Grouper } from '#platform/concurrency';
import { Database } from '#platform/database';
import { Outbound, OutboundError } from '#platform/http-client';
import { newId } from '#platform/ids';
import { signatureHeaders } from './signature.js';
import { insertAttempts } from './sql/insert-attempts.js';
import { WEBHOOK_CHANNEL } from './sql/insert-events.js';
import { loadDeliveries, type Delivery } from './sql/load-deliveries.js';
import type { WebhookAttempt } from './webhook-attempt.entity.js';

const MINUTE = 60;
const HOUR = 60 * MINUTE;
/** The wait after each failure. They add up to a little over a day. */
const RETRY_SECONDS = [
  2,
  10,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  30 * MINUTE,
  HOUR,
  2 * HOUR,
  4 * HOUR,
  8 * HOUR,
  9 * HOUR,
];
const LIMITS = { timeoutMs: 15_000, maxBytes: 2048 };

/** Counted here because a lease's attempt also rises when a worker dies or stops. */
interface Progress {
  failures: number;
}

/** Delivers events at least once. A receiver tells a repeat by its id, so nothing is marked first. */
@Injectable()
export class WebhookChannel implements Channel<Progress> {
  readonly spec = WEBHOOK_CHANNEL;
  // One account's webhooks cannot fill the total, so its slow endpoints do not hold up other accounts.
  readonly capacity = { total: 1000, perLane: 20 };
  // Stored apart from the outcome, so that an attempt is listed even if a replay has taken its lease.
  private readonly attempts = new Grouper((group: WebhookAttempt[]) =>
    insertAttempts(this.db, group),
  );

  constructor(
    private readonly db: Database,
    private readonly outbound: Outbound,
  ) {}

  async prepare(leases: Lease<Progress>[]) {
    const loaded = await loadDeliveries(
      this.db,
      leases.map(({ id }) => id),
    );
    const deliveries = new Map(loaded.map((delivery) => [delivery.id, delivery]));
    return (lease: Lease<Progress>) => this.deliver(lease, deliveries.get(lease.id));
  }

  private async deliver(lease: Lease<Progress>, delivery: Delivery | undefined): Promise<void> {
    if (!delivery) {
      await lease.record({ state: 'canceled', detail: 'The webhook is disabled or deleted' });
    } else if (!lease.revoked) {
      const attempt = await this.post(delivery);
      await this.attempts.add(attempt);
      await lease.record(outcomeOf(attempt, lease.progress?.failures ?? 0));
    }
  }

  private async post({
    id: eventId,
    endpoint,
    payload,
    secrets,
  }: Delivery): Promise<WebhookAttempt> {
    const attempt = { id: newId(), eventId, sentAt: new Date() };
    const body = Buffer.from(payload);
    const headers = {
      'content-type': 'application/json',
      ...signatureHeaders(eventId, attempt.sentAt, body, secrets),
    };
    try {
      const reply = await this.outbound.post(endpoint, body, headers, LIMITS);
      const response = reply.body.toString().replaceAll('\0', '\uFFFD');
      return { ...attempt, httpStatusCode: reply.status, response };
    } catch (error) {
      if (!(error instanceof OutboundError)) throw error;
      return { ...attempt, httpStatusCode: 0, response: `The endpoint ${error.message}` };
    }
  }
}

function outcomeOf(
  { httpStatusCode, response }: WebhookAttempt,
  failures: number,
): Outcome<Progress> {
  const detail = httpStatusCode === 0 ? response : `The endpoint answered ${httpStatusCode}`;
  if (httpStatusCode >= 200 && httpStatusCode < 300) return { state: 'sent', detail };
  const seconds = RETRY_SECONDS[failures];
  if (seconds === undefined) return { state: 'failed', detail };
  // Spread out, so that an endpoint that comes back is not met by every retry at once.
  const delayMs = seconds * (1000 + 100 * Math.random());
  return { state: 'queued', delayMs, detail, progress: { failures: failures + 1 } };
}
