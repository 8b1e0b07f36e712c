import type { Email } from './email.entity.js';

type Sender = Pick<Email, 'from' | 'envelopeFrom'>;

/** The address in From. */
export const authorOf = ({ from }: Sender) =>
  from.endsWith('>') ? from.slice(from.lastIndexOf('<') + 1, -1) : from;

/**
 * Whether the sender chose where bounces go. Nearly every SMTP client repeats From in MAIL FROM without
 * being asked to, so only another address is a choice.
 */
export const hasOwnReturnPath = (email: Sender) =>
  email.envelopeFrom.toLowerCase() !== authorOf(email).toLowerCase();
