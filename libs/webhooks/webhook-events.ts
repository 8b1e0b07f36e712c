import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Jobs, type Addition } from '#handover';
import { Grouper } from '#platform/concurrency';
import { Settings } from '#platform/config';
import { Database, type Sql, type Transaction } from '#platform/database';
import { isTestAccount } from '#platform/ids';
import { addressEvents, type NewEvent } from './address-events.js';
import {
  areSubscribersUnchanged,
  findSubscribers,
  type Subscriber,
} from './sql/find-subscribers.js';
import {
  insertEvents,
  insertEventsFrom,
  WEBHOOK_CHANNEL,
  type AddressedEvent,
} from './sql/insert-events.js';

const STORE_FOR_RECORDED = insertEventsFrom('$5', '"causeId" IN (SELECT id FROM recorded)');

/** Needs no Redis, so a command can call it. Without a job, the workers' timers find the events. */
export async function storeEvents(tx: Sql, events: NewEvent[], isCapturing = false) {
  const accountIds = events.map(({ accountId }) => accountId);
  const subscribers = await findSubscribers(tx, accountIds, isCapturing);
  const addressed = addressEvents(events, (accountId) => subscribers.get(accountId));
  if (addressed.length > 0) await insertEvents(tx, addressed);
  return { addressed, subscribers };
}

/** An outcome's events, which are made only if its account has a webhook. */
export interface OutcomeEvents {
  id: string;
  accountId: string;
  make(): NewEvent[];
}

/** The outbox for webhooks: an event commits with the change that it reports, or not at all. */
@Injectable()
export class WebhookEvents {
  private readonly lookups = new Grouper(async (accountIds: string[]) => {
    const subscribers = await findSubscribers(this.db, accountIds, this.isCapturing);
    return accountIds.map((accountId) => subscribers.get(accountId));
  });

  /** As each live account's last transaction found them. A statement that relies on these checks them. */
  private readonly lastSubscribers = new LRUCache<string, Subscriber[]>({ max: 10_000 });

  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
    private readonly settings: Settings,
  ) {}

  /** Call inside the change's transaction, and call what it gives after the commit. */
  async store(tx: Sql, events: NewEvent[]): Promise<(() => void) | undefined> {
    const { addressed, subscribers } = await storeEvents(tx, events, this.isCapturing);
    for (const id of new Set(events.map(({ accountId }) => accountId))) {
      if (!isTestAccount(id)) this.lastSubscribers.set(id, subscribers.get(id));
    }
    return addressed.length > 0 ? () => this.enqueue(addressed) : undefined;
  }

  /** Whether `addToStatement` has an idea of this account's webhooks. Without one it assumes none. */
  knowsWebhooksOf(accountId: string): boolean {
    return this.lastSubscribers.has(accountId);
  }

  /** For live accounts. If a webhook has changed since the last `store`, the statement does nothing. */
  addToStatement(outcomes: OutcomeEvents[]): Addition {
    const assumed = new Map(
      outcomes.map(({ accountId }) => [accountId, this.lastSubscribers.get(accountId) ?? []]),
    );
    const events = outcomes
      .filter(({ accountId }) => assumed.get(accountId)?.length)
      .flatMap((outcome) => outcome.make().map((event) => ({ ...event, causeId: outcome.id })));
    const addressed = addressEvents(events, (accountId) => assumed.get(accountId));
    const condition = areSubscribersUnchanged('$4');
    const assumption = JSON.stringify(Object.fromEntries(assumed));
    if (addressed.length === 0) return { condition, ctes: [], values: [assumption] };
    return {
      condition,
      ctes: STORE_FOR_RECORDED,
      values: [assumption, JSON.stringify(addressed)],
      afterCommit: (ids) => this.enqueue(addressed.filter(({ causeId = '' }) => ids.has(causeId))),
    };
  }

  /** Runs a change in a transaction of its own, with the events that it passes to `report`. */
  async commitWith<T>(
    change: (tx: Transaction, report: (event: NewEvent) => void) => Promise<T>,
  ): Promise<T> {
    const { result, afterCommit } = await this.db.transaction(async (tx) => {
      const events: NewEvent[] = [];
      const result = await change(tx, (event) => events.push(event));
      return { result, afterCommit: await this.store(tx, events) };
    });
    afterCommit?.();
    return result;
  }

  /** For a change that is one statement: store these with `insertEventsFrom`, then `enqueue` them. */
  async address(accountId: string, events: NewEvent[]): Promise<AddressedEvent[]> {
    const subscribers = await this.lookups.add(accountId);
    return addressEvents(events, () => subscribers);
  }

  enqueue(events: AddressedEvent[]): void {
    for (const { accountId, copies } of events) {
      for (const { id, webhookId } of copies)
        this.jobs.enqueue(WEBHOOK_CHANNEL, { accountId, lane: webhookId }, [id]);
    }
  }

  private get isCapturing(): boolean {
    return this.settings.captureDir !== undefined;
  }
}
