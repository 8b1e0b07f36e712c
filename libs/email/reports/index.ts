export { causeIn, mentionsMissingRecipient, saysNoSuchMailbox } from './cause.js';
export { readMailOffLoop } from './mail/off-loop.js';
export { READ_MAIL_BYTES, readMail } from './mail/read-mail.js';
export { readWebhook } from './providers/read-webhook.js';
export {
  ECHOED_ID_KEY,
  REPORTING_PROVIDERS,
  type Bounce,
  type References,
  type Report,
  type ReportingProvider,
  type ReportKind,
} from './report.js';
