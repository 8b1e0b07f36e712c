import { createHash } from 'node:crypto';
import type { References, Report } from './report.js';

const MAX_TEXT_LENGTH = 1000;
const MAX_NAME_LENGTH = 320;
/** More than one email can have. */
export const MAX_RECIPIENTS = 200;
const YEAR_2100 = Date.UTC(2100, 0);

/** What a reader found, with its text as it came. */
export interface Finding extends Pick<
  Report,
  'kind' | 'bounce' | 'isDropped' | 'isRecipientUncertain'
> {
  recipients: string[];
  diagnostic?: string;
  /** A date as text, or milliseconds since 1970. */
  time?: string | number;
  /** The reporter's own id for the event. Without one, a repeat is known by its time and words. */
  eventId?: string;
}

const storableLine = (text: string, maxLength: number) =>
  text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, maxLength)
    .toWellFormed();

const unbracketed = (name: string) =>
  storableLine(/<([^<>]*)>/.exec(name)?.[1] ?? name, MAX_NAME_LENGTH);

function tidyReferences(given: References): References {
  const tidy: References = {};
  for (const [key, value] of Object.entries(given) as [keyof References, string | undefined][]) {
    const name =
      key === 'echoedId' ? storableLine(value ?? '', MAX_TEXT_LENGTH) : unbracketed(value ?? '');
    if (name) tidy[key] = key === 'messageId' ? `<${name}>` : name;
  }
  return tidy;
}

function dateOf(time: Finding['time']): Date | undefined {
  const date = new Date(typeof time === 'string' ? time.slice(0, 100) : (time ?? NaN));
  return date.getTime() > 0 && date.getTime() < YEAR_2100 ? date : undefined;
}

/** Every report is made here, so that none holds text or a time that cannot be stored. */
export function makeReport(source: Report['source'], given: References, finding: Finding): Report {
  const { eventId, time, ...facts } = finding;
  const references = tidyReferences(given);
  const addresses = finding.recipients
    .slice(0, MAX_RECIPIENTS)
    .map((address) => unbracketed(address).toLowerCase());
  const recipients = [...new Set(addresses)].filter(Boolean);
  const diagnostic = storableLine(finding.diagnostic ?? '', MAX_TEXT_LENGTH);
  const occurredAt = dateOf(time);
  const event = eventId ? [eventId] : [occurredAt, diagnostic];
  const identity = createHash('sha256')
    .update(JSON.stringify([source, references, recipients, finding.kind, event]))
    .digest('base64url');
  const isMailboxDead = finding.bounce?.subType === 'NoEmail';
  return {
    ...facts,
    source,
    identity,
    references,
    recipients,
    isMailboxDead,
    diagnostic,
    occurredAt,
  };
}

/** Of RFC 5965's feedback types, these two are nobody's complaint. */
export const kindOfFeedback = (type: string): Report['kind'] =>
  /^(?:not-spam|auth-failure)/i.test(type) ? 'relayed' : 'complained';
