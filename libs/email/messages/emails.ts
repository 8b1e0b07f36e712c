import { Injectable } from '@nestjs/common';
import { hasMoreTagsThan, readMailbox, textFromHtmlFor } from '#email/mime';
import { Handover } from '#handover';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';
import { resendList, type ListQuery, type ResendList } from '#platform/paging';
import { findBodies } from './bodies.js';
import { Email } from './email.entity.js';
import { recipientsOf, type Progress } from './progress.js';
import { findEvents } from './reported/sql/events.js';
import { listEmails } from './sql/list-emails.js';
import { eventViewOf, summaryOf, type EmailSummary, type EmailView } from './views.js';

// Derived text is not stored, and making it from more HTML than this would keep the reader waiting for seconds.
const MAX_DERIVED_ON_READ = 1_000_000;
const MAX_TAGS_ON_READ = 50_000;

const derivedText = (accountId: string, html: string | null) =>
  html && html.length <= MAX_DERIVED_ON_READ && !hasMoreTagsThan(html, MAX_TAGS_ON_READ)
    ? textFromHtmlFor(accountId, html)
    : null;

/** Shows an account its emails. */
@Injectable()
export class Emails {
  constructor(private readonly db: Database) {}

  async get(accountId: string, id: string): Promise<EmailView> {
    const email = await this.db.repository(Email).findOneBy({ id, accountId });
    if (!email) throw notFound('Email');
    // Read first, so that the statuses are never older than the events.
    const events = await findEvents(this.db, id);
    const { state, progress, attempt } = await this.db.repository(Handover).findOneByOrFail({ id });
    const delivery = { state, progress: progress as Progress | null };
    const { tags, envelopeTo } = email;
    const { html, text } =
      (email.html ?? email.text) === null ? await findBodies(this.db, id) : email;
    return {
      object: 'email',
      ...summaryOf(email, delivery),
      html,
      text: text ?? (await derivedText(accountId, html)),
      tags: tags ?? [],
      content_removed_at: email.contentRemovedAt,
      attempt,
      recipients: recipientsOf(envelopeTo, delivery),
      events: events.map((event) => eventViewOf(envelopeTo, delivery.progress, event)),
    };
  }

  list(
    accountId: string,
    { to, ...query }: ListQuery & { to?: unknown },
  ): Promise<ResendList<EmailSummary>> {
    const recipient = to === undefined ? undefined : readMailbox('to', to).address;
    return resendList(query, async (window) => {
      const rows = await listEmails(this.db, accountId, window, recipient);
      return rows.map((row) => summaryOf(row, row));
    });
  }
}
