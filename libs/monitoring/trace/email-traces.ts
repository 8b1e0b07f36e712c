import { Injectable } from '@nestjs/common';
import { lastEventOf, recipientsOf } from '#email/messages';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';
import { pageOf, type PageQuery } from '#platform/paging';
import { findEmails, type EmailFilter, type EmailRow } from './sql/find-emails.js';
import { findReplays } from './sql/find-replays.js';
import { timelineOf } from './timeline.js';
import { verdictOf } from './verdict.js';

function summaryOf(row: EmailRow) {
  const recipients = recipientsOf(row.envelopeTo, row);
  const sentTo = recipients.filter(({ status }) => status === 'sent').length;
  const verdict = verdictOf({
    ...row,
    resentUnasked: row.progress?.resent,
    partlySent: sentTo > 0 && sentTo < recipients.length,
  });
  return { ...row, recipients, sentTo, verdict, status: lastEventOf(row, row.scheduledAt) };
}

/** What became of emails, in every account. */
@Injectable()
export class EmailTraces {
  constructor(private readonly db: Database) {}

  list(filter: EmailFilter, query: PageQuery) {
    return pageOf(query, async ({ cursor, take }) =>
      (await findEmails(this.db, filter, cursor, take)).map(summaryOf),
    );
  }

  async get(id: string) {
    const [row] = await findEmails(this.db, { ids: [id] });
    if (!row) throw notFound('Email');
    const replays = await findReplays(this.db, row.requestId);
    return { ...summaryOf(row), timeline: timelineOf({ ...row, replays }, row.history) };
  }
}
