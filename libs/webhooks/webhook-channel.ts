import { Injectable } from '@nestjs/common';
import { setImmediate as nextPass } from 'node:timers/promises';
import type { Channel, Lease, Outcome } from '#handover';
import { FairSemaphore, Grouper } from '#platform/concurrency';
import { Database } from '#platform/database';
import { Outbound, OutboundError } from '#platform/http-client';
import { newId } from '#platform/ids';
import { log } from '#platform/logging';
import { GONE, outcomeOf, type Progress } from './delivery-outcome.js';
import { signatureHeaders } from './signature.js';
import { insertAttempts, type NewAttempt } from './sql/insert-attempts.js';
import { WEBHOOK_CHANNEL } from './sql/insert-events.js';
import { loadDeliveries, type Delivery } from './sql/load-deliveries.js';
import { readPayloads } from './sql/read-payloads.js';
import type { WebhookAttempt } from './webhook-attempt.entity.js';
import { Webhook } from './webhook.entity.js';

const LIMITS = { timeoutMs: 15_000, maxBytes: 2048 };
/** An email needs dozens of passes of the event loop, which a hundred requests in each would make long. */
const STARTS_PER_PASS = 4;
const REQUESTS_PER_ENDPOINT = 20;

const CANCELED = { state: 'canceled', detail: 'The webhook is disabled or deleted' } as const;

/** Delivers events at least once. A receiver tells a repeat by its id, so nothing is marked first. */
@Injectable()
export class WebhookChannel implements Channel<Progress> {
  readonly spec = WEBHOOK_CHANNEL;
  /** More rows than requests, so that an endpoint is kept busy while rows are claimed and recorded. */
  readonly capacity = { total: 1000, perAccount: 100, perLane: 50 };
  private readonly requests = new FairSemaphore(Infinity, { perLane: REQUESTS_PER_ENDPOINT });
  private readonly starts = new FairSemaphore(Infinity, { perLane: STARTS_PER_PASS });
  private readonly reloads = new Grouper(
    async (leases: Lease<Progress>[]) => leases.map(await this.load(leases)),
    { maxWeight: 100, laneOf: ({ accountId }) => accountId },
  );

  constructor(
    private readonly db: Database,
    private readonly outbound: Outbound,
  ) {}

  async prepare(leases: Lease<Progress>[]) {
    const deliveryOf = await this.load(leases);
    return async (lease: Lease<Progress>) => {
      const mustWait = this.requests.isFull(lease.lane);
      const outcome = await this.requests.take(lease.lane, async () => {
        if (lease.revoked) return undefined;
        // While it waited, its payload may have been erased or its webhook changed.
        const delivery = mustWait ? await this.reloads.add(lease) : deliveryOf(lease);
        return delivery ? this.deliver(lease, delivery) : CANCELED;
      });
      if (outcome) await lease.record(outcome);
    };
  }

  addToStatement(attempts: unknown[]) {
    return insertAttempts(attempts as NewAttempt[]);
  }

  private async load(leases: Lease<Progress>[]) {
    const loaded = await loadDeliveries(
      this.db.prepared,
      leases.map(({ id }) => id),
    );
    const payloadOf = await readPayloads(this.db, loaded);
    const deliveries = new Map(loaded.map((delivery) => [delivery.id, delivery]));
    return ({ id }: Lease<Progress>) => {
      const delivery = deliveries.get(id);
      return delivery && { ...delivery, body: () => Buffer.from(payloadOf(delivery)) };
    };
  }

  private async deliver(
    lease: Lease<Progress>,
    delivery: Delivery & { body(): Buffer },
  ): Promise<Outcome<Progress>> {
    await this.starts.take(lease.accountId, () => nextPass());
    const { retryAfter, ...attempt } = await this.post(delivery, delivery.body());
    if (attempt.httpStatusCode === GONE) await this.disable(lease.lane, delivery.endpoint);
    const outcome = outcomeOf(attempt, lease.progress?.failures ?? 0, retryAfter);
    const alongside: NewAttempt = { ...attempt, payloadVersion: delivery.payloadVersion };
    return { ...outcome, alongside, fitsStatement: true };
  }

  /** A webhook that has been given another endpoint meanwhile stays as it is. */
  private async disable(id: string, endpoint: string): Promise<void> {
    const { affected } = await this.db
      .repository(Webhook)
      .update({ id, endpoint, status: 'enabled' }, { status: 'disabled' });
    if (affected) log.warn({ webhookId: id }, 'disabled a webhook whose endpoint answered 410');
  }

  private async post(
    { id: eventId, endpoint, secrets }: Delivery,
    body: Buffer,
  ): Promise<WebhookAttempt & { retryAfter?: string }> {
    const attempt = { id: newId(), eventId, sentAt: new Date() };
    const headers = {
      'content-type': 'application/json',
      ...signatureHeaders(eventId, attempt.sentAt, body, secrets),
    };
    try {
      const reply = await this.outbound.post(endpoint, body, headers, LIMITS);
      const response = reply.body.toString().replaceAll('\0', '\uFFFD');
      return { ...attempt, httpStatusCode: reply.status, response, retryAfter: reply.retryAfter };
    } catch (error) {
      if (!(error instanceof OutboundError)) throw error;
      return { ...attempt, httpStatusCode: 0, response: `The endpoint ${error.message}` };
    }
  }
}
