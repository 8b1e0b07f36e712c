import { Injectable } from '@nestjs/common';
import { newId } from '#common';
import { Database, type Sql, type Transaction } from '#database';
import { Jobs } from '#idempotency';
import type { EventType } from './event-types.js';
import { findSubscribers } from './sql/find-subscribers.js';
import { insertEvents, type EventRow } from './sql/insert-events.js';

export interface NewEvent {
  accountId: string;
  type: EventType;
  data: object;
}

/** The outbox for webhooks: an event commits with the change that it reports, or not at all. */
@Injectable()
export class WebhookEvents {
  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
  ) {}

  /** Runs a change in a transaction of its own, with the events that it passes to `report`. */
  async commitWith<T>(
    change: (tx: Transaction, report: (event: NewEvent) => void) => Promise<T>,
  ): Promise<T> {
    const [result, afterCommit] = await this.db.transaction(async (tx) => {
      const events: NewEvent[] = [];
      return [
        await change(tx, (event) => events.push(event)),
        await this.store(tx, events),
      ] as const;
    });
    afterCommit?.();
    return result;
  }

  /** Call inside the change's transaction, and call what it gives after the commit. */
  async store(tx: Sql, events: NewEvent[]): Promise<(() => void) | undefined> {
    const rows = await this.address(tx, events);
    if (rows.length === 0) return undefined;
    await insertEvents(tx, rows);
    return () => this.enqueue(rows);
  }

  /** One row for each webhook that wants each event, for a caller that uses `insertEventsFrom`. */
  async address(sql: Sql, events: NewEvent[]): Promise<EventRow[]> {
    if (events.length === 0) return [];
    const subscribers = await findSubscribers(
      sql,
      events.map(({ accountId }) => accountId),
    );
    const createdAt = new Date();
    return events.flatMap(({ accountId, type, data }) => {
      const webhooks = subscribers.get(accountId)?.filter(({ events }) => events.includes(type));
      if (!webhooks?.length) return [];
      const payload = JSON.stringify({ type, created_at: createdAt, data });
      return webhooks.map(({ id: webhookId }) => ({
        id: newId(),
        accountId,
        webhookId,
        type,
        payload,
      }));
    });
  }

  enqueue(rows: Pick<EventRow, 'id' | 'webhookId'>[]): void {
    for (const { id, webhookId } of rows) this.jobs.enqueue('webhook', webhookId, [id]);
  }
}
