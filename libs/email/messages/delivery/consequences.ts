import { Injectable } from '@nestjs/common';
import { saysNoSuchMailbox, Suppressions, type Addressee } from '#email/suppressions';
import type { Lease } from '#handover';
import type { Transaction } from '#platform/database';
import { WebhookEvents, type NewEvent } from '#webhooks';
import { resultEvents } from '../events.js';
import type { Progress, Results } from '../progress.js';
import type { LoadedEmail } from './sql/load-emails.js';

export interface Consequence {
  events: NewEvent[];
  goneMailboxes: (Addressee & { emailId: string })[];
}

/** The results whose consequences are not committed yet. */
export function newsIn(results: Results, before: Progress | null): Results {
  const isNews = ([address, { status }]: [string, Results[string]]) =>
    before?.results[address]?.status !== status || before.unreported?.includes(address);
  return Object.fromEntries(Object.entries(results).filter(isNews));
}

/** What must commit together with an outcome: webhook events and automatic suppressions. */
@Injectable()
export class Consequences {
  constructor(
    private readonly events: WebhookEvents,
    private readonly suppressions: Suppressions,
  ) {}

  /** Undefined when there are none, which lets the outcome commit without a transaction. */
  of(lease: Lease<Progress>, email: LoadedEmail, results: Results): Consequence | undefined {
    const { accountId, attempt } = lease;
    const { id: emailId, forEvents } = email;
    const news = newsIn(results, lease.progress);
    const goneMailboxes = Object.entries(news)
      .filter(([, { status, reply }]) => status === 'bounced' && saysNoSuchMailbox(reply ?? ''))
      .map(([address]) => ({ accountId, address, emailId }));
    const events = forEvents
      ? resultEvents(
          { ...email, ...forEvents, accountId, createdAt: new Date(forEvents.createdAt) },
          news,
          attempt,
        )
      : [];
    return events.length + goneMailboxes.length > 0 ? { events, goneMailboxes } : undefined;
  }

  async store(tx: Transaction, all: Consequence[]) {
    const added = await this.suppressions.addBounced(
      tx,
      all.flatMap(({ goneMailboxes }) => goneMailboxes),
    );
    return this.events.store(tx, [...all.flatMap(({ events }) => events), ...added]);
  }
}
