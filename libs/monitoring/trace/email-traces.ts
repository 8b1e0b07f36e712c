import { Injectable } from '@nestjs/common';
import { extraCopiesOf, findEvents, isTaken, lastEventOf, recipientsOf } from '#email/messages';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';
import { pageOf, type PageQuery } from '#platform/paging';
import { emailAttemptOutcome, reportEntry } from './email-attempt.js';
import { findEmails, type EmailFilter, type EmailRow } from './sql/find-emails.js';
import { findReplays } from './sql/find-replays.js';
import { timelineOf } from './timeline.js';
import { verdictOf } from './verdict.js';

type Recipients = ReturnType<typeof recipientsOf>;

/**
 * What a person needs to settle the unknown recipients. The row's own detail, mark and time may be
 * those of a later attempt, for other recipients.
 */
function unknownOf(row: EmailRow, all: Recipients) {
  const recipients = all.filter(({ status }) => status === 'unknown');
  if (recipients.length === 0) return undefined;
  const attempt = row.progress?.unknownAt ?? row.attempt;
  const entry = row.history.find((one) => one.attempt === attempt);
  // Version 0.1.0 named the relay only in the mark.
  const relays = new Set(recipients.map(({ relay }) => relay ?? row.mark?.relay));
  return { recipients, attempt, at: new Date(entry?.at ?? row.updatedAt), relays: [...relays] };
}

function summaryOf(row: EmailRow) {
  const recipients = recipientsOf(row.envelopeTo, row);
  const taken = Object.values(row.progress?.results ?? {}).filter(isTaken);
  const sentTo = taken.length;
  const bounces = taken.filter(({ status }) => status === 'bounced').length;
  const unknown = unknownOf(row, recipients);
  const verdict = verdictOf({
    ...row,
    resentUnasked: row.progress?.resent,
    extraCopies: extraCopiesOf(row.progress),
    partlySent: sentTo > 0 && sentTo < recipients.length,
    partlyUnknown: unknown !== undefined,
    ...(bounces > 0 && { bounced: bounces === sentTo ? 'all' : 'some' }),
  });
  const canRetry =
    (row.state === 'failed' || row.state === 'sent') &&
    recipients.some(({ status }) => ['failed', 'bounced', 'suppressed'].includes(status));
  const status = lastEventOf(row, row.scheduledAt);
  return { ...row, recipients, sentTo, unknown, canRetry, verdict, status };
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
    const reports = (await findEvents(this.db, id)).map((event) => reportEntry(row, event));
    const timeline = timelineOf({ ...row, replays }, row.history, reports, emailAttemptOutcome);
    return { ...summaryOf(row), timeline };
  }
}
