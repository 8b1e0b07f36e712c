import { Injectable } from '@nestjs/common';
import { Suppressions } from '#email/suppressions';
import { channelFor, lockFreeHandovers, reviseUnlessHandingOver } from '#handover';
import { Database, isContention, type Sql } from '#platform/database';
import { Tallies } from '#platform/tallies';
import { WebhookEvents, type NewEvent } from '#webhooks';
import { loadReported } from '../delivery/sql/load-emails.js';
import { reportEvents, resultEvents } from '../events.js';
import { EMAIL_CHANNEL, resultFor } from '../progress.js';
import type { EmailEvent, EmailReport, ReportOutcome } from './email-report.js';
import { RecipientCounts } from './recipient-counts.js';
import { ReportedEmail } from './reported-email.js';
import { deleteEvents, findEndedWaits, loadEmailsToReport, saveEvents } from './sql/events.js';
import { portionsOf } from './sql/portions.js';

const EMAILS_PER_PASS = 500;

/** Commits reports together with all that follows from them: statuses, suppressions and webhooks. */
@Injectable()
export class ReportRecorder {
  constructor(
    private readonly db: Database,
    private readonly events: WebhookEvents,
    private readonly suppressions: Suppressions,
    private readonly counts: RecipientCounts,
    private readonly tallies: Tallies,
  ) {}

  /** Each email's reports share a commit. A report has no outcome if its email is locked just now: give it again. */
  async record(reports: EmailReport[]): Promise<(ReportOutcome | undefined)[]> {
    const outcomes = new Map<EmailReport, ReportOutcome | undefined>();
    const emailIds = reports.map(({ emailId }) => emailId);
    for await (const ids of portionsOf(this.db.prepared, emailIds)) {
      const inPortion = new Set(ids);
      const some = reports.filter(({ emailId }) => inPortion.has(emailId));
      const committed = await this.commit(ids, some).catch((error: unknown) => {
        if (isContention(error)) return [];
        throw error;
      });
      some.forEach((report, at) => outcomes.set(report, committed[at]));
    }
    return reports.map((report) => outcomes.get(report));
  }

  /** Applies reports that came before their hand-over's own record. True when more are waiting. */
  async applyWaiting(): Promise<boolean> {
    const ids = await findEndedWaits(this.db, EMAILS_PER_PASS);
    for await (const some of portionsOf(this.db.prepared, ids)) await this.commit(some, []);
    return ids.length === EMAILS_PER_PASS;
  }

  /**
   * For a transaction that holds the locks on these emails' hand-overs. Applies their waiting events
   * and these reports, and gives the webhook events that it must store.
   */
  async recordLocked(tx: Sql, ids: string[], reports: EmailReport[]) {
    const stored = ids.length > 0 ? await loadEmailsToReport(tx, ids) : [];
    const byId = new Map(stored.map((email) => [email.id, new ReportedEmail(email)]));
    const outcomes = reports.map((report) => byId.get(report.emailId)?.take(report));
    const emails = [...byId.values()];

    await deleteEvents(
      tx,
      emails.flatMap(({ dropped }) => dropped),
    );
    await saveEvents(
      tx,
      emails.flatMap(({ saved }) => [...saved]),
    );
    const revisions = emails.flatMap((email) => email.revision() ?? []);
    await reviseUnlessHandingOver(tx, revisions);
    const suppressed = await this.suppressions.addCaused(
      tx,
      emails.flatMap((email) =>
        email.suppressing.map((event) => ({
          accountId: event.accountId,
          address: email.addressOf(event),
          emailId: event.emailId,
          origin: event.kind === 'complained' ? 'complaint' : 'bounce',
        })),
      ),
    );
    const events = await webhookEventsOf(tx, byId);
    for (const email of emails) this.count(email);
    for (const { id, state } of revisions) {
      const { stored } = byId.get(id) as ReportedEmail;
      if (state === 'sent' && stored.state !== 'sent')
        this.tallies.add(`${channelFor(EMAIL_CHANNEL, stored.accountId).name}.sent`);
    }
    return { outcomes, emails: byId, events: [...events, ...suppressed] };
  }

  /** Only what a relay really tried bears on a reputation. */
  private count({ stored, applied, undone }: ReportedEmail): void {
    const add = ({ accountId, relay, kind, source, isDropped }: EmailEvent, count: number) => {
      if (kind === 'relayed' || kind === 'delayed' || source === 'test' || isDropped) return;
      if (relay !== null) this.counts.add(accountId, relay, stored.date, kind, count);
    };
    for (const event of applied) add(event, 1);
    for (const event of undone) add(event, -1);
  }

  private commit(ids: string[], reports: EmailReport[]) {
    return this.events.commitWith(async (tx, emit) => {
      const locked = await lockFreeHandovers(tx.prepared, ids);
      const { outcomes, emails, events } = await this.recordLocked(tx.prepared, locked, reports);
      events.forEach(emit);
      if (emails.size === ids.length) return outcomes;
      // A database restored from a backup lacks emails whose references are rightly signed.
      const existing = await tx.query<{ id: string }>('SELECT id FROM emails WHERE id = ANY ($1)', [
        ids,
      ]);
      const exists = new Set(existing.map(({ id }) => id));
      return reports.map(({ emailId }, at) => (exists.has(emailId) ? outcomes[at] : 'unmatched'));
    });
  }
}

async function webhookEventsOf(sql: Sql, emails: Map<string, ReportedEmail>): Promise<NewEvent[]> {
  const ids = [...emails.values()]
    .filter(({ stored, settled, news }) => stored.hasWebhook && settled.length + news.length > 0)
    .map(({ stored }) => stored.id);
  if (ids.length === 0) return [];
  return (await loadReported(sql, ids)).flatMap((email) => {
    const taken = emails.get(email.id) as ReportedEmail;
    return [
      ...resultEvents(email, resultFor(taken.settled, 'sent', null), 0),
      ...reportEvents(email, taken.stored.envelopeTo, taken.news),
    ];
  });
}
