import { KB, MB } from '#platform/units';

export const MAX_BATCH = 100;
export const MAX_ATTACHMENTS = 100;
/** An email's own headers, which every event about it repeats. */
export const MAX_HEADERS = 100;
export const MAX_HEADERS_LENGTH = 32 * KB;
/** An email's attachments in all, before encoding. */
export const MAX_EMAIL_BYTES = 40 * MB;
/** An SMTP message: room for that much as base64 in lines, with the rest of the email. */
export const MAX_ENCODED_BYTES = 60 * MB;
/** Those attachments in JSON at their longest, where a byte is written `255, `. */
export const MAX_CONTENT_JSON_BYTES = 5 * MAX_EMAIL_BYTES;

// Text is parsed, scanned and encoded on the event loop, and costs many times its size in memory.
/** An email's HTML and text together. */
export const MAX_TEXT_BYTES = 10 * MB;
/** A request's JSON, less its attachments' content. */
export const MAX_JSON_BYTES = 20 * MB;
