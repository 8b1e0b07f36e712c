export { attachmentsIn } from './attachments-in.js';
export { compose, type Attachment } from './compose.js';
export { contentTypeOf, isFileType } from './content-type.js';
export { headerFault } from './headers.js';
export { formatMailbox, needsSmtpUtf8, parseMailbox, type Mailbox } from './mailbox.js';
export { MAX_MAILBOXES, readMailbox, readMailboxes } from './read-mailboxes.js';
export { Submission } from './submission.js';
export { textFromHtml } from './text-from-html.js';
