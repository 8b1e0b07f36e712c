import { Injectable } from '@nestjs/common';
import {
  amendUnlessHandingOver,
  channelFor,
  Jobs,
  rescheduleIfWaiting,
  ResolveDto,
  RetryDto,
  type HandoverState,
} from '#handover';
import { Database, type Sql } from '#platform/database';
import { assertContentKept, invalid, notFound, unavailable } from '#platform/errors';
import { Tallies } from '#platform/tallies';
import { validated } from '#platform/validation';
import { WebhookEvents } from '#webhooks';
import { readSchedule } from '../accept/schedule.js';
import { RescheduleDto } from '../accept/send-email.dto.js';
import { nextRound } from '../copies.js';
import { Email } from '../email.entity.js';
import { isErased } from '../erased.js';
import { resultEvents } from '../events.js';
import { laneOf } from '../priority.js';
import {
  EMAIL_CHANNEL,
  hasUnknown,
  mapResults,
  resultFor,
  stateFrom,
  stillDue,
  withStatus,
  type Progress,
} from '../progress.js';
import {
  hasTooManyCopies,
  isRetryable,
  lockEmails,
  retryEmails,
  type LockedEmail,
} from './retry.js';

const TOO_LATE: Partial<Record<HandoverState, string>> = {
  sent: 'it has been sent',
  failed: 'it has failed',
  unknown: 'it may have been sent',
  handing_over: 'it is being sent',
};

const lockEmail = async (tx: Sql, id: string) => (await lockEmails(tx, [id]))[0] as LockedEmail;

/** What people decide about an email once it is accepted. Each is safe to repeat. */
@Injectable()
export class EmailActions {
  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
    private readonly events: WebhookEvents,
    private readonly tallies: Tallies,
  ) {}

  async reschedule(accountId: string, id: string, body: unknown): Promise<void> {
    const { scheduled_at } = validated(RescheduleDto, body ?? {});
    const { scheduledAt } = await this.find(accountId, id);
    const dueAt = readSchedule('scheduled_at', scheduled_at);
    await this.db.transaction(async (tx) => {
      if (!scheduledAt || !(await rescheduleIfWaiting(tx, [id], dueAt))) {
        throw invalid('id', 'Only an email that is still scheduled can be rescheduled');
      }
      await tx.manager.update(Email, id, { scheduledAt: dueAt });
    });
  }

  /** Stops an email for everyone it has not been handed over to. An unknown recipient stays unknown. */
  async cancel(accountId: string, id: string): Promise<void> {
    await this.find(accountId, id);
    await this.db.transaction(async (tx) => {
      const { state, envelopeTo, progress: before } = await lockEmail(tx, id);
      if (state === 'canceled') return;
      if (TOO_LATE[state])
        throw invalid('id', `It is too late to cancel this email: ${TOO_LATE[state]}`);
      const earlier = before?.results ?? {};
      const results = { ...earlier, ...resultFor(stillDue(envelopeTo, earlier), 'canceled', null) };
      const progress = { ...before, results };
      await amendUnlessHandingOver(tx, [
        {
          id,
          state: hasUnknown(results) ? 'unknown' : 'canceled',
          kind: 'canceled',
          detail: 'Canceled',
          progress,
        },
      ]);
    });
  }

  /** Settles the recipients whose fate is unknown. Any that are deferred go on being retried. */
  async resolve(accountId: string, id: string, body: unknown): Promise<boolean> {
    const { action, attempt } = validated(ResolveDto, body ?? {});
    const { priority } = await this.find(accountId, id);
    const state = await this.events.commitWith(async (tx, report) => {
      const locked = await lockEmail(tx, id);
      const { envelopeTo, progress: before } = locked;
      if (!before || locked.state === 'canceled' || !hasUnknown(before.results)) return undefined;
      // Attempts for the other recipients leave the unknown ones as the person saw them.
      if (attempt < (before.unknownAt ?? locked.attempt) || attempt > locked.attempt)
        return undefined;
      if (locked.state === 'handing_over') {
        throw unavailable('The email is being sent to its other recipients. Retry shortly.');
      }

      const detail = action === 'resend' ? 'Resend asked for' : 'Marked as sent by hand';
      const unknown = withStatus(envelopeTo, before.results, 'unknown');
      const news =
        action === 'resend'
          ? {
              ...resultFor(unknown, 'queued', detail),
              ...resultFor(unknown.filter(isErased), 'canceled', null),
            }
          : mapResults(resultFor(unknown, 'sent', detail), (result, address) => ({
              ...before.results[address],
              ...result,
              isMarkedSent: true,
            }));
      const results = { ...before.results, ...news };
      const state = stateFrom(envelopeTo, results) === 'queued' ? 'queued' : 'sent';
      if (action === 'resend' && state !== 'queued') {
        throw invalid('action', 'The recipient was erased, so this email cannot be resent');
      }
      const again = nextRound(envelopeTo, before, action === 'resend' ? unknown : []);
      const progress: Progress = { results, resent: before.resent, ...again };
      const kind = action === 'resend' ? 'resent' : 'marked_sent';
      await amendUnlessHandingOver(tx, [{ id, state, kind, detail, progress }]);
      resultEvents(await tx.manager.findOneByOrFail(Email, { id }), news, attempt).forEach(report);
      return state;
    });
    const channel = channelFor(EMAIL_CHANNEL, accountId);
    // One that is still queued is counted by the worker that ends it.
    if (state === 'sent') this.tallies.add(`${channel.name}.sent`);
    if (state === 'queued')
      this.jobs.enqueue(channel, { accountId, lane: laneOf(accountId, priority) }, [id]);
    return state !== undefined;
  }

  /** Sends a finished email again, to those who are known not to have it. */
  async retry(accountId: string, id: string, body: unknown): Promise<boolean> {
    const { attempt } = validated(RetryDto, body ?? {});
    await this.find(accountId, id);
    if ((await retryEmails(this.db, [{ id, attempt }])) > 0) return true;
    const email = await this.db.transaction((tx) => lockEmail(tx, id));
    if (!isRetryable(email, attempt)) return false;
    assertContentKept('email', email.contentRemovedAt);
    if (email.expired)
      throw invalid('id', 'This email has expired (Sendonce-Expires-In), so it cannot be retried');
    if (hasTooManyCopies(email))
      throw invalid('id', 'This email has been retried too often. Send a new one.');
    return false;
  }

  private async find(accountId: string, id: string) {
    const select = { id: true, scheduledAt: true, priority: true };
    const email = await this.db.repository(Email).findOne({ where: { id, accountId }, select });
    if (!email) throw notFound('Email');
    return email;
  }
}
