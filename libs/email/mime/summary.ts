import { hash } from 'node:crypto';
import PostalMime, { type Address } from 'postal-mime';
import { messageOf } from '#platform/errors';
import { parseMailbox, type Mailbox } from './mailbox.js';

export interface MessageStart {
  bytes: Uint8Array;
  isWhole: boolean;
}

export interface Summary {
  from: Mailbox[];
  to: Mailbox[];
  cc: Mailbox[];
  replyTo: Mailbox[];
  subject: string;
  html: string | null;
  text: string | null;
  /** Tells one set of attachments from another. */
  files: string[];
}

/** What the start of a message says, or why it cannot be read as MIME. */
export async function summaryOrFault({ bytes, isWhole }: MessageStart): Promise<Summary | string> {
  const email = await PostalMime.parse(bytes, { forceRfc822Attachments: true }).catch(messageOf);
  if (typeof email === 'string') return email;
  return {
    from: mailboxesOf(email.from && [email.from]),
    to: mailboxesOf(email.to),
    cc: mailboxesOf(email.cc),
    replyTo: mailboxesOf(email.replyTo),
    subject: storable(email.subject ?? ''),
    html: email.html ? storable(email.html) : null,
    text: email.text ? storable(email.text) : null,
    files: email.attachments.map(({ filename, content }) =>
      isWhole ? hash('sha256', Buffer.from(content as ArrayBuffer)) : (filename ?? ''),
    ),
  };
}

export const storable = (text: string) => text.replaceAll('\0', '\uFFFD').toWellFormed();

export function mailboxesOf(addresses: Address[] = []): Mailbox[] {
  return addresses
    .flatMap((entry) => entry.group ?? [entry])
    .flatMap(({ name, address }) => {
      const mailbox = parseMailbox(address);
      return mailbox ? [{ name: storable(name), address: mailbox.address }] : [];
    });
}
