import { Injectable } from '@nestjs/common';
import { Not } from 'typeorm';
import { Database, type Transaction } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { Outbound } from '#platform/http-client';
import { isId, newId } from '#platform/ids';
import {
  entityReader,
  resendList,
  type ListQuery,
  type ResendList,
  WHOLE_LIST,
} from '#platform/paging';
import { validated } from '#platform/validation';
import { isEventType, isNeverSent } from './event-types.js';
import { newSigningSecret } from './signature.js';
import {
  summaryOf,
  type CreatedWebhook,
  type DeletedWebhook,
  type UpdatedWebhook,
  type WebhookSecret,
  type WebhookSummary,
  type WebhookView,
} from './views.js';
import { CreateWebhookDto, UpdateWebhookDto } from './webhook.dto.js';
import { Webhook } from './webhook.entity.js';

// Each one multiplies the deliveries that an event makes.
const MAX_PER_ACCOUNT = 25;

export const ownedBy = (accountId: string) => ({ accountId, status: Not('deleted' as const) });

function warningAbout(events: string[]) {
  const silent = events.filter(isNeverSent);
  return silent.length > 0
    ? { warning: `Not supported, and never sent: ${silent.join(', ')}` }
    : {};
}

/** An account's endpoints. */
@Injectable()
export class Webhooks {
  constructor(
    private readonly db: Database,
    private readonly outbound: Outbound,
  ) {}

  private get webhooks() {
    return this.db.repository(Webhook);
  }

  async create(accountId: string, body: unknown): Promise<CreatedWebhook> {
    const { endpoint, events, status } = readNewWebhook(this.outbound, body);
    const id = newId();
    const signingSecret = newSigningSecret();
    await this.db.transaction(async (tx) => {
      await reserveRoomForOneMore(tx, accountId);
      await tx.manager.insert(Webhook, { id, accountId, endpoint, events, signingSecret, status });
    });
    return { object: 'webhook', id, signing_secret: signingSecret, ...warningAbout(events) };
  }

  list(accountId: string, query: ListQuery): Promise<ResendList<WebhookSummary>> {
    return resendList(
      query,
      entityReader(this.webhooks, ownedBy(accountId), summaryOf),
      WHOLE_LIST,
    );
  }

  async find(accountId: string, id: string): Promise<Webhook> {
    const webhook = isId(id) && (await this.webhooks.findOneBy({ id, ...ownedBy(accountId) }));
    if (!webhook) throw notFound('Webhook');
    return webhook;
  }

  async get(accountId: string, id: string): Promise<WebhookView> {
    const webhook = await this.find(accountId, id);
    return { object: 'webhook', ...summaryOf(webhook), signing_secret: webhook.signingSecret };
  }

  async update(accountId: string, id: string, body: unknown): Promise<UpdatedWebhook> {
    await this.find(accountId, id);
    const { endpoint, events, status } = validated(UpdateWebhookDto, body);
    const changes = {
      ...(typeof endpoint === 'string' && { endpoint: readEndpoint(this.outbound, endpoint) }),
      ...(events && { events: readEvents(events) }),
      ...(status && { status }),
    };
    if (Object.keys(changes).length > 0) await this.change(accountId, id, changes);
    return { object: 'webhook', id, ...warningAbout(changes.events ?? []) };
  }

  /** The old secret signs alongside the new one for a day. */
  async rotateSigningSecret(accountId: string, id: string): Promise<WebhookSecret> {
    const signingSecret = newSigningSecret();
    await this.change(accountId, id, {
      signingSecret,
      previousSecret: () => 'signing_secret',
      rotatedAt: () => 'now()',
    });
    return { object: 'webhook', id, signing_secret: signingSecret };
  }

  async remove(accountId: string, id: string): Promise<DeletedWebhook> {
    // A URL may hold a password, so the row that stays behind keeps neither it nor the secrets.
    const erased = { endpoint: '', signingSecret: '', previousSecret: null, rotatedAt: null };
    await this.change(accountId, id, { status: 'deleted', ...erased });
    return { object: 'webhook', id, deleted: true };
  }

  private async change(
    accountId: string,
    id: string,
    changes: Parameters<typeof this.webhooks.update>[1],
  ) {
    const changed =
      isId(id) && (await this.webhooks.update({ id, ...ownedBy(accountId) }, changes)).affected;
    if (!changed) throw notFound('Webhook');
  }
}

/** Without the lock, any number of requests that came together would each count the same few. */
export async function reserveRoomForOneMore(tx: Transaction, accountId: string) {
  await tx.query(`SELECT pg_advisory_xact_lock(hashtext('webhooks'), hashtext($1))`, [accountId]);
  if ((await tx.manager.countBy(Webhook, ownedBy(accountId))) >= MAX_PER_ACCOUNT) {
    throw invalid('endpoint', `An account can have at most ${MAX_PER_ACCOUNT} webhooks`);
  }
}

export function readNewWebhook(outbound: Outbound, body: unknown) {
  const { endpoint, events, status } = validated(CreateWebhookDto, body);
  return {
    endpoint: readEndpoint(outbound, endpoint),
    events: readEvents(events),
    status: status ?? 'enabled',
  };
}

function readEndpoint(outbound: Outbound, given: string): string {
  const endpoint = given.trim();
  const fault = outbound.faultOf(endpoint);
  if (fault) throw invalid('endpoint', `endpoint ${fault}`);
  return endpoint;
}

function readEvents(events: string[]): string[] {
  const stray = events.findIndex((type) => !isEventType(type) && !isNeverSent(type));
  if (stray >= 0) throw invalid(`events[${stray}]`, `events[${stray}] is not a known event type`);
  return [...new Set(events)];
}
