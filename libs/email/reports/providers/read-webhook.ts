import type { Report, ReportingProvider } from '../report.js';
import { readBrevo } from './brevo.js';
import { readMailgun } from './mailgun.js';
import { Payload } from './payload.js';
import { readPostmark } from './postmark.js';
import { readSendgrid } from './sendgrid.js';
import { readSes } from './ses.js';

const READERS: Record<ReportingProvider, (event: Payload) => Report[]> = {
  ses: readSes,
  postmark: readPostmark,
  mailgun: readMailgun,
  sendgrid: readSendgrid,
  brevo: readBrevo,
};

/**
 * The reports in a webhook's parsed body, which is one event or a list of them. An event that is
 * malformed or says nothing of delivery gives none, and never throws.
 */
export const readWebhook = (provider: ReportingProvider, body: unknown): Report[] =>
  new Payload(body).items().flatMap(READERS[provider]);
