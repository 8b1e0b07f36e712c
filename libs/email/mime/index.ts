export { compose } from './compose.js';
export { cutAtReferences } from './content-ids.js';
export { contentTypeOf, isMediaType } from './content-type.js';
export { decodeEncodedWords, unfoldEncodedWords } from './encoded-words.js';
export type { Attachment } from './file-part.js';
export { headerFault } from './headers.js';
export { withCrlf } from './line-ends.js';
export { formatMailbox, needsSmtpUtf8, parseMailbox, type Mailbox } from './mailbox.js';
export { MAX_START_BYTES, startOf } from './read-body.js';
export { MAX_MAILBOXES, readMailbox, readMailboxes } from './read-mailboxes.js';
export {
  attachmentsFor,
  composeFor,
  keepThreadsReady,
  readBodyFor,
  redactMessageFor,
  redactTextFor,
  shownFilesFor,
  textFromHtmlFor,
  withoutMentionsFor,
} from './off-loop.js';
export { isTextType, redactMessage, withoutMentions, type Redaction } from './redact.js';
export { Submission } from './submission.js';
export { hasMoreTagsThan, textFromHtml } from './text-from-html.js';
