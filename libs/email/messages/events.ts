import { causeIn } from '#email/reports';
import type { NewEvent } from '#webhooks';
import type { Email } from './email.entity.js';
import type { RecipientResult, Results } from './progress.js';
import type { EmailEvent } from './reported/email-report.js';

export type Reported = Pick<
  Email,
  | 'id'
  | 'accountId'
  | 'messageId'
  | 'from'
  | 'subject'
  | 'headers'
  | 'tags'
  | 'templateId'
  | 'createdAt'
>;

type Report = [type: NewEvent['type'], extra?: object];

/** As Resend has it: a list, left out when there are none. */
function headerListOf({ headers }: Reported) {
  const list = Object.entries(headers ?? {}).map(([name, value]) => ({ name, value }));
  return list.length > 0 ? list : undefined;
}

/** The fields that are the same in every event about the email. */
const sharedDataOf = (email: Reported) => ({
  email_id: email.id,
  message_id: email.messageId,
  created_at: email.createdAt,
  from: email.from,
  subject: email.subject,
  headers: headerListOf(email),
  tags: Object.fromEntries((email.tags ?? []).map(({ name, value }) => [name, value])),
  template_id: email.templateId ?? undefined,
});

function eventsAbout(email: Reported, reports: [address: string, Report | undefined][]) {
  const { accountId } = email;
  const shared = sharedDataOf(email);
  return reports.flatMap(([address, report]): NewEvent[] =>
    report ? [{ accountId, type: report[0], shared, data: { to: [address], ...report[1] } }] : [],
  );
}

export function scheduledEvents(email: Reported & Pick<Email, 'envelopeTo' | 'scheduledAt'>) {
  const report: Report = ['email.scheduled', { scheduled_at: email.scheduledAt }];
  return eventsAbout(
    email,
    email.envelopeTo.map((address) => [address, report]),
  );
}

/** One event for each recipient in `news` whose status has one. */
export const resultEvents = (email: Reported, news: Results, attempt: number) =>
  eventsAbout(
    email,
    Object.entries(news).map(([address, result]) => [address, reportOf(result, attempt)]),
  );

/** One event for each of these that has one. */
export const reportEvents = (email: Reported, envelope: string[], events: EmailEvent[]) =>
  eventsAbout(
    email,
    events.map((event) => [envelope[event.place] as string, reportOfEvent(event)]),
  );

function reportOfEvent({ kind, detail, bounce }: EmailEvent): Report | undefined {
  const message = detail ?? '';
  switch (kind) {
    case 'delayed':
      return ['email.delivery_delayed', { delayed: { message } }];
    case 'delivered':
      return ['email.delivered'];
    case 'bounced':
      return ['email.bounced', { bounce: { ...bounce, ...wordsOfBounce(message) } }];
    case 'complained':
      return ['email.complained'];
    case 'relayed':
      return undefined;
  }
}

/** A diagnostic code starts with its type, which a report may have given already. */
const wordsOfBounce = (message: string) => ({
  message,
  diagnosticCode: message ? [/^[\w-]+;/.test(message) ? message : `smtp; ${message}`] : [],
});

function reportOf({ status, reply }: RecipientResult, attempt: number): Report | undefined {
  const message = reply ?? '';
  switch (status) {
    case 'sent':
      return ['email.sent'];
    case 'deferred':
      return ['email.delivery_delayed', { delayed: { message } }];
    case 'bounced':
      return ['email.bounced', { bounce: bounceFrom(message) }];
    case 'failed':
      return ['email.failed', { failed: { reason: message } }];
    case 'suppressed':
      return ['email.suppressed', { suppressed: { type: 'OnAccountSuppressionList', message } }];
    case 'unknown':
      return ['email.unknown', { unknown: { attempt, message } }];
    case 'queued':
    case 'canceled':
    case 'delivered':
    case 'complained':
      return undefined;
  }
}

function bounceFrom(reply: string) {
  const subType = causeIn(reply) ?? 'General';
  return { type: 'Permanent', subType, ...wordsOfBounce(reply) };
}
