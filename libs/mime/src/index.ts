export { compose } from './compose.js';
export type { Attachment, Message } from './compose.js';
export { headerFault, isReservedHeader } from './headers.js';
export { formatMailbox, needsSmtpUtf8, parseMailbox } from './mailbox.js';
export type { Mailbox } from './mailbox.js';
export { textFromHtml } from './text-from-html.js';
export { contentTypeOf, isFileType } from './content-type.js';
export { MAX_MAILBOXES, readMailbox, readMailboxes } from './read-mailboxes.js';
export { Submission, type Summary } from './submission.js';
