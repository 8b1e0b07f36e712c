import type { Address } from 'postal-mime';
import { invalid } from '#platform/errors';
import { parseMailbox, type Mailbox } from './mailbox.js';
import { storable } from './read-body.js';

export const MAX_MAILBOXES = 50;

/** The mailbox in a request's field, or a refusal that names the field. */
export function readMailbox(field: string, input: unknown): Mailbox {
  const mailbox = typeof input === 'string' ? parseMailbox(input) : undefined;
  if (mailbox) return mailbox;
  const forms = '`email@example.com` or `Name <email@example.com>`';
  throw invalid(field, `Invalid \`${field}\` field. It must be one address, as ${forms}`);
}

/** A field that holds nothing, one mailbox or an array of them. */
export function readMailboxes(field: string, input: unknown): Mailbox[] {
  if (input === undefined || input === null || input === '') return [];
  if (!Array.isArray(input)) return [readMailbox(field, input)];
  if (input.length > MAX_MAILBOXES) {
    throw invalid(field, `${field} must hold at most ${MAX_MAILBOXES} addresses`);
  }
  return input.map((each, index) => readMailbox(`${field}[${index}]`, each));
}

/** The valid ones among the addresses of a header, with groups opened up. */
export const mailboxesOf = (addresses: Address[]): Mailbox[] =>
  addresses
    .flatMap((entry) => entry.group ?? [entry])
    .flatMap(({ name, address }) => {
      const mailbox = parseMailbox(address);
      return mailbox ? [{ name: storable(name), address: mailbox.address }] : [];
    });
