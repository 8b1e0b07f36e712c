import { Injectable } from '@nestjs/common';
import { textFromHtml } from '#email/mime';
import {
  cancelUnmarked,
  Handover,
  Jobs,
  lockHandovers,
  rescheduleIfWaiting,
  settleUnknown,
  type HandoverState,
  ResolveDto,
} from '#handover';
import { Database } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { resendList, type ListQuery, type ResendList } from '#platform/paging';
import { validated } from '#platform/validation';
import { WebhookEvents } from '#webhooks';
import { readSchedule } from './accept/schedule.js';
import { RescheduleDto } from './accept/send-email.dto.js';
import { Email } from './email.entity.js';
import { isErased } from './erased.js';
import { resultEvents } from './events.js';
import {
  EMAIL_CHANNEL,
  recipientsOf,
  resultFor,
  stateFrom,
  withStatus,
  type Progress,
} from './progress.js';
import { listEmails } from './sql/list-emails.js';
import { summaryOf, type EmailSummary, type EmailView } from './views.js';

// Derived text is not stored, and making it from more HTML than this would hold up other requests.
const MAX_DERIVED_ON_READ = 1_000_000;

const TOO_LATE: Partial<Record<HandoverState, string>> = {
  sent: 'it has been sent',
  failed: 'it has failed',
  unknown: 'it may have been sent',
};

@Injectable()
export class Emails {
  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
    private readonly events: WebhookEvents,
  ) {}

  async get(accountId: string, id: string): Promise<EmailView> {
    const { email, delivery, attempt } = await this.find(accountId, id);
    const { html, text, tags, envelopeTo } = email;
    return {
      object: 'email',
      ...summaryOf(email, delivery),
      html,
      text: text ?? (html && html.length <= MAX_DERIVED_ON_READ ? textFromHtml(html) : null),
      tags: tags ?? [],
      content_removed_at: email.contentRemovedAt,
      attempt,
      recipients: recipientsOf(envelopeTo, delivery),
    };
  }

  list(accountId: string, query: ListQuery): Promise<ResendList<EmailSummary>> {
    return resendList(query, async (window) => {
      const rows = await listEmails(this.db, accountId, window);
      return rows.map((row) => summaryOf(row, row));
    });
  }

  async reschedule(accountId: string, id: string, body: unknown): Promise<void> {
    const { scheduled_at } = validated(RescheduleDto, body ?? {});
    const { scheduledAt } = await this.findWithoutBody(accountId, id);
    const dueAt = readSchedule('scheduled_at', scheduled_at);
    await this.db.transaction(async (tx) => {
      if (!scheduledAt || !(await rescheduleIfWaiting(tx, id, dueAt))) {
        throw invalid('id', 'Only an email that is still scheduled can be rescheduled');
      }
      await tx.manager.update(Email, id, { scheduledAt: dueAt });
    });
  }

  /** Stops an email that has not been handed over. Canceling it again changes nothing. */
  async cancel(accountId: string, id: string): Promise<void> {
    await this.findWithoutBody(accountId, id);
    const stopped = await cancelUnmarked(this.db, [id], 'Canceled');
    if (stopped.length > 0) return;
    const { state } = await this.db.repository(Handover).findOneByOrFail({ id });
    if (state === 'canceled') return;
    throw invalid(
      'id',
      `It is too late to cancel this email: ${TOO_LATE[state] ?? 'it is being sent'}`,
    );
  }

  /** Settles the recipients whose fate is unknown. Any that were only deferred go on being retried. */
  async resolve(accountId: string, id: string, body: unknown): Promise<boolean> {
    const { action, attempt } = validated(ResolveDto, body ?? {});
    await this.findWithoutBody(accountId, id);
    const state = await this.events.commitWith(async (tx, report) => {
      // Read under the lock, as an erasure may be changing the envelope.
      await lockHandovers(tx, [id]);
      const { email, delivery } = await this.find(accountId, id, tx.manager);
      if (delivery.state !== 'unknown' || !delivery.progress) return undefined;

      const detail = action === 'resend' ? 'Resend asked for' : 'Marked as sent by hand';
      const unknown = withStatus(email.envelopeTo, delivery.progress.results, 'unknown');
      const news =
        action === 'resend'
          ? {
              ...resultFor(unknown, 'queued', detail),
              ...resultFor(unknown.filter(isErased), 'canceled', null),
            }
          : resultFor(unknown, 'sent', detail);
      const results = { ...delivery.progress.results, ...news };
      const state = stateFrom(email.envelopeTo, results) === 'queued' ? 'queued' : 'sent';
      if (action === 'resend' && state !== 'queued') {
        throw invalid('action', 'The recipient was erased, so this email cannot be resent');
      }
      const progress: Progress = { results, resent: delivery.progress.resent };
      if (!(await settleUnknown(tx, id, { attempt, state, detail, progress }))) return undefined;
      resultEvents(email, news, attempt).forEach(report);
      return state;
    });
    if (state === 'queued') this.jobs.enqueue(EMAIL_CHANNEL, accountId, [id]);
    return state !== undefined;
  }

  private async findWithoutBody(accountId: string, id: string) {
    const select = { id: true, scheduledAt: true };
    const email = await this.db.repository(Email).findOne({ where: { id, accountId }, select });
    if (!email) throw notFound('Email');
    return email;
  }

  private async find(accountId: string, id: string, manager = this.db.source.manager) {
    const email = await manager.findOneBy(Email, { id, accountId });
    if (!email) throw notFound('Email');
    const { state, progress, attempt } = await manager.findOneByOrFail(Handover, { id });
    return { email, attempt, delivery: { state, progress: progress as Progress | null } };
  }
}
