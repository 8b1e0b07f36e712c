export { Acceptor, type SendRequest } from './accept/acceptor.js';
export { AttachmentSieve } from './accept/attachment-sieve.js';
export { MAX_CONTENT_JSON_BYTES, MAX_ENCODED_BYTES, MAX_JSON_BYTES } from './accept/limits.js';
export { RescheduleDto, SendEmailDto } from './accept/send-email.dto.js';
export type { Envelope } from './accept/submitted.js';
export { EmailActions } from './actions/email-actions.js';
export { markCapturedAsTest } from './actions/mark-captured-as-test.js';
export { findFailedEmails, retryEmails, type FailedFilter } from './actions/retry.js';
export { isCopy } from './copies.js';
export { Consequences } from './delivery/consequences.js';
export { EmailChannel } from './delivery/email-channel.js';
export { RelayOutlet } from './delivery/relay-outlet.js';
export { Reopener } from './delivery/reopener.js';
export { ReturnRoute } from './delivery/return-route.js';
export { Screening } from './delivery/screening.js';
export { isTestAddress } from './delivery/test-addresses.js';
export { TestOutlet } from './delivery/test-outlet.js';
export { EmailAttachments } from './email-attachments.js';
export { Email } from './email.entity.js';
export { EmailModule } from './email.module.js';
export { Emails } from './emails.js';
export { isErased } from './erased.js';
export { AddressMatcher } from './erasure/address-matcher.js';
export { eraseEmails, previewEmailErasure } from './erasure/erase-emails.js';
export { eraseAddressFromEvents } from './erasure/erase-from-events.js';
export { findEmailsNaming, isAuthorOfAny } from './erasure/sql/find-emails-naming.js';
export {
  EMAIL_CHANNEL,
  lastEventOf,
  recipientsOf,
  type Mark,
  type Progress,
  type RecipientResult,
} from './progress.js';
export {
  REPORT_OUTCOMES,
  type EmailEvent,
  type EmailReport,
  type ReportOutcome,
} from './reported/email-report.js';
export { ReferenceSigner, type Reference } from './reported/references.js';
export { ReportRecorder } from './reported/report-recorder.js';
export { RecipientCounts } from './reported/recipient-counts.js';
export { ReportedModule } from './reported/reported.module.js';
export { findEvents } from './reported/sql/events.js';
export { findByRelayId } from './reported/sql/find-by-relay-id.js';
export { removeDueEmailContent } from './retention/remove-due-content.js';
export { queueOldEmails } from './retention/sql/pending-removals.js';
export { FIRST_RECIPIENT, idsAddressed } from './sql/find-addressed.js';
export { findBodies } from './bodies.js';
export {
  AttachmentSummary,
  AttachmentView,
  EmailReference,
  EmailResolution,
  EmailRetry,
  EmailSummary,
  EmailView,
} from './views.js';
export { StandbyThreads } from './delivery/standby-threads.js';
