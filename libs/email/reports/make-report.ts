import { parseMailbox } from '#email/mime';
import type { References, Report } from './report.js';

const MAX_TEXT_LENGTH = 1000;
const MAX_NAME_LENGTH = 320;
/** More than one email can have. */
export const MAX_RECIPIENTS = 200;

/** What a reader found, with its text as it came. */
export interface Finding extends Pick<
  Report,
  'kind' | 'bounce' | 'isDropped' | 'isRecipientUncertain'
> {
  recipients: string[];
  diagnostic?: string;
}

const storableLine = (text: string, maxLength: number) =>
  text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, maxLength)
    .toWellFormed();

const unbracketed = (name: string) =>
  storableLine(/<([^<>]*)>/.exec(name)?.[1] ?? name, MAX_NAME_LENGTH);

/** A server may name a domain in its own letters, where the envelope had punycode. */
function asInEnvelope(name: string): string {
  const address = unbracketed(name);
  return (parseMailbox(address)?.address ?? address).toLowerCase();
}

/** Every report is made here, so that none holds text that cannot be stored. */
export function makeReport(source: Report['source'], given: References, finding: Finding): Report {
  const recipients = new Set(finding.recipients.slice(0, MAX_RECIPIENTS).map(asInEnvelope));
  return {
    ...finding,
    source,
    references: { ...given, relayMessageId: unbracketed(given.relayMessageId ?? '') || undefined },
    recipients: [...recipients].filter(Boolean),
    isMailboxDead: finding.bounce?.subType === 'NoEmail',
    diagnostic: storableLine(finding.diagnostic ?? '', MAX_TEXT_LENGTH),
  };
}

/** Of RFC 5965's feedback types, these two are nobody's complaint. */
export const kindOfFeedback = (type: string): Report['kind'] =>
  /^(?:not-spam|auth-failure)/i.test(type) ? 'relayed' : 'complained';
