import { Injectable } from '@nestjs/common';
import { saysNoSuchMailbox, Suppressions, type Addressee } from '#email/suppressions';
import type { Lease } from '#handover';
import type { Transaction } from '#platform/database';
import { WebhookEvents } from '#webhooks';
import { resultEvents } from '../events.js';
import type { Progress, Results } from '../progress.js';
import { loadReported, type LoadedEmail } from './sql/load-emails.js';

export interface Consequence {
  emailId: string;
  attempt: number;
  news: Results;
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

  /** The part of an outcome that carries them. With no news, or nobody to tell, it needs no transaction. */
  of(lease: Lease<Progress>, email: LoadedEmail, results: Results) {
    const { id: emailId, accountId, attempt } = lease;
    const news = newsIn(results, lease.progress);
    const entries = Object.entries(news);
    if (entries.length === 0) return undefined;
    const goneMailboxes = entries
      .filter(([, { status, reply }]) => status === 'bounced' && saysNoSuchMailbox(reply ?? ''))
      .map(([address]) => ({ accountId, address, emailId }));
    const alongside: Consequence = { emailId, attempt, news, goneMailboxes };
    return { alongside, onlyIfWanted: !email.hasWebhook && goneMailboxes.length === 0 };
  }

  async store(tx: Transaction, all: Consequence[]) {
    const added = await this.suppressions.addBounced(
      tx,
      all.flatMap(({ goneMailboxes }) => goneMailboxes),
    );
    const emails = await loadReported(
      tx,
      all.map(({ emailId }) => emailId),
    );
    const byId = new Map(emails.map((email) => [email.id, email]));
    const events = all.flatMap(({ emailId, news, attempt }) => {
      const email = byId.get(emailId);
      return email ? resultEvents(email, news, attempt) : [];
    });
    return this.events.store(tx, [...events, ...added]);
  }
}
