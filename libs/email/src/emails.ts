import { Injectable } from '@nestjs/common';
import { notFound } from '#common';
import { Database } from '#database';
import { Handover, Jobs, settleUnknown, type ResolveDto } from '#idempotency';
import { Email } from './email.entity.js';
import {
  lastEventOf,
  recipientsOf,
  resultFor,
  stateFrom,
  withStatus,
  type Progress,
} from './progress.js';

@Injectable()
export class Emails {
  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
  ) {}

  async get(accountId: string, id: string) {
    const { email, standing, attempt } = await this.find(accountId, id);
    return {
      object: 'email',
      id,
      message_id: email.messageId,
      from: email.from,
      to: email.to,
      cc: email.cc,
      bcc: email.bcc,
      reply_to: email.replyTo,
      subject: email.subject,
      html: email.html,
      text: email.text,
      tags: email.tags ?? [],
      created_at: email.createdAt,
      scheduled_at: email.scheduledAt,
      last_event: lastEventOf(standing, email.scheduledAt),
      attempt,
      recipients: recipientsOf(email.envelopeTo, standing),
    };
  }

  /** Settles the recipients whose fate is unknown. Any that were only deferred go on being retried. */
  async resolve(accountId: string, id: string, { action, attempt }: ResolveDto): Promise<boolean> {
    const { email, standing } = await this.find(accountId, id);
    if (standing.state !== 'unknown' || !standing.progress) return false;

    const detail = action === 'resend' ? 'Resend asked for' : 'Marked as sent by hand';
    const unknown = withStatus(email.envelopeTo, standing.progress.results, 'unknown');
    const results = {
      ...standing.progress.results,
      ...resultFor(unknown, action === 'resend' ? 'queued' : 'sent', detail),
    };
    const state = stateFrom(email.envelopeTo, results) === 'queued' ? 'queued' : 'sent';
    const progress: Progress = { results, resent: standing.progress.resent };
    const settled = await settleUnknown(this.db, id, { attempt, state, detail, progress });
    if (settled && state === 'queued') this.jobs.enqueue('email', accountId, [id]);
    return settled;
  }

  private async find(accountId: string, id: string) {
    const email = await this.db.repository(Email).findOneBy({ id, accountId });
    if (!email) throw notFound('Email');
    const { state, progress, attempt } = await this.db.repository(Handover).findOneByOrFail({ id });
    return { email, attempt, standing: { state, progress: progress as Progress | null } };
  }
}
