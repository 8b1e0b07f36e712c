import { Injectable } from '@nestjs/common';
import { saysNoSuchMailbox } from '#email/reports';
import { Suppressions, type CausedSuppression } from '#email/suppressions';
import type { Lease } from '#handover';
import type { Transaction } from '#platform/database';
import { WebhookEvents } from '#webhooks';
import { resultEvents } from '../events.js';
import { hasUnknown, type Progress, type Results } from '../progress.js';
import type { EmailReport } from '../reported/email-report.js';
import { ReportRecorder } from '../reported/report-recorder.js';
import { loadReported, type LoadedEmail } from './sql/load-emails.js';
import { isTestAddress, testReportsOn } from './test-addresses.js';

const RECIPIENTS_PER_WEIGHT = 5;

export interface Consequence {
  accountId: string;
  email: LoadedEmail;
  attempt: number;
  news: Results;
  goneMailboxes: CausedSuppression[];
  /** Set if reports are to be applied in this commit: these, and any that wait for it. */
  reports?: EmailReport[];
}

/** The results whose consequences are not committed yet. */
export function newsIn(results: Results, before: Progress | null): Results {
  const isNews = ([address, { status }]: [string, Results[string]]) =>
    before?.results[address]?.status !== status || before.unreported?.includes(address);
  return Object.fromEntries(Object.entries(results).filter(isNews));
}

/** What must commit together with an outcome: webhook events, automatic suppressions and reports. */
@Injectable()
export class Consequences {
  constructor(
    private readonly events: WebhookEvents,
    private readonly suppressions: Suppressions,
    private readonly recorder: ReportRecorder,
  ) {}

  /** The part of an outcome that carries them. Events alone need no transaction. */
  of(lease: Lease<Progress>, email: LoadedEmail, { results, round }: Progress) {
    const { id: emailId, accountId, attempt } = lease;
    const news = newsIn(results, lease.progress);
    const entries = Object.entries(news);
    let reports = email.envelopeTo.some(isTestAddress) ? testReportsOn(emailId, news) : undefined;
    // A report that waits may settle an unknown or stop a resend, so it cannot be left for later.
    if (round !== undefined || hasUnknown(results)) reports ??= [];
    if (entries.length === 0 && !reports) return undefined;
    const goneMailboxes = entries
      .filter(([, { status, reply }]) => status === 'bounced' && saysNoSuchMailbox(reply ?? ''))
      .map(([address]) => ({ accountId, address, emailId, origin: 'bounce' as const }));
    const alongside: Consequence = {
      accountId,
      email,
      attempt,
      news,
      goneMailboxes,
      reports,
    };
    const knowsWhomToTell = !email.hasWebhook || this.events.knowsWebhooksOf(accountId);
    return {
      alongside,
      fitsStatement: knowsWhomToTell && goneMailboxes.length === 0 && !reports,
      weight: Math.max(entries.length / RECIPIENTS_PER_WEIGHT, 1),
    };
  }

  /** The email as it was loaded will do: an erasure ends a claim's lease, and waits for a marked row. */
  addToStatement(all: Consequence[]) {
    return this.events.addToStatement(
      all.map(({ accountId, email, news, attempt }) => ({
        id: email.id,
        accountId,
        make: () =>
          resultEvents(
            { ...email, accountId, createdAt: new Date(email.createdAt) },
            news,
            attempt,
          ),
      })),
    );
  }

  async store(tx: Transaction, all: Consequence[]) {
    const added = await this.suppressions.addCaused(
      tx,
      all.flatMap(({ goneMailboxes }) => goneMailboxes),
    );
    const reported = await this.recorder.recordLocked(
      tx,
      all.flatMap(({ email, reports }) => (reports ? email.id : [])),
      all.flatMap(({ reports = [] }) => reports),
    );
    const emails = await loadReported(
      tx.prepared,
      all.map(({ email }) => email.id),
    );
    const byId = new Map(emails.map((email) => [email.id, email]));
    const events = all.flatMap(({ email: { id }, news, attempt }) => {
      const email = byId.get(id);
      // Nobody need hear of an unknown or a resend that is over within the same commit.
      const settled = reported.emails.get(id)?.settled ?? [];
      const lasting = Object.entries(news).filter(([address]) => !settled.includes(address));
      return email ? resultEvents(email, Object.fromEntries(lasting), attempt) : [];
    });
    return this.events.store(tx.prepared, [...events, ...added, ...reported.events]);
  }
}
