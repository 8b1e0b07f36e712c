import { Injectable } from '@nestjs/common';
import { GroupCommit, type Receipt } from '#idempotency';
import { Database } from '#platform/database';
import { WebhookEvents } from '#webhooks';
import { scheduledEvents } from '../events.js';
import { INSERT_EMAILS, type EmailRequest } from './sql/insert-emails.js';
import { INSERT_SCHEDULED, type RequestWithEvents } from './sql/insert-scheduled.js';

/** Commits a request's key and emails, and any events that accepting them causes, in one statement. */
@Injectable()
export class EmailStore {
  private readonly plain: GroupCommit<EmailRequest>;
  private readonly withEvents: GroupCommit<RequestWithEvents>;

  constructor(
    db: Database,
    private readonly events: WebhookEvents,
  ) {
    this.plain = new GroupCommit(db, INSERT_EMAILS);
    this.withEvents = new GroupCommit(db, INSERT_SCHEDULED);
  }

  /** False when the key was taken. */
  commit(request: EmailRequest, receipt: Receipt): Promise<boolean> {
    return request.drafts.some(({ scheduledAt }) => scheduledAt)
      ? this.commitScheduled(request, receipt)
      : this.plain.commit(request.newKey, receipt, request);
  }

  private async commitScheduled(request: EmailRequest, receipt: Receipt): Promise<boolean> {
    const { newKey, drafts } = request;
    const { accountId } = newKey;
    const createdAt = new Date();
    const events = await this.events.address(
      accountId,
      drafts
        .filter(({ scheduledAt }) => scheduledAt)
        .flatMap((draft) => scheduledEvents({ ...draft, accountId, createdAt })),
    );
    if (events.length === 0) return this.plain.commit(newKey, receipt, request);

    const won = await this.withEvents.commit(newKey, receipt, { ...request, events });
    if (won) this.events.enqueue(events);
    return won;
  }
}
