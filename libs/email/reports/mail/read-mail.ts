import { KB } from '#platform/units';
import { kindOfFeedback, makeReport, type Finding } from '../make-report.js';
import { Payload } from '../providers/payload.js';
import { sesFindings } from '../providers/ses.js';
import type { Report } from '../report.js';
import { readDeliveryStatus } from './delivery-status.js';
import { addressesIn, fieldValue } from './fields.js';
import { isFromMailSystem, isReply, readFreeText } from './free-text.js';
import { splitMail, type Mail } from './parts.js';
import { sectionsOf, type Sections } from './sections.js';

/** A report comes first in its message. The rest is the returned email, which may be huge. */
export const READ_MAIL_BYTES = 512 * KB;

/** The reports in a message that came to a signed address. */
export async function readMail(message: Buffer, signedAddress: string): Promise<Report[]> {
  const mail = await unwrapped(await splitMail(message.subarray(0, READ_MAIL_BYTES)));
  return reportsIn(mail, signedAddress);
}

/** A virus scanner may pass a report on as an attachment, under a note that names nobody. */
async function unwrapped(mail: Mail): Promise<Mail> {
  const at = mail.parts.findIndex(({ type }) => type === 'message/rfc822');
  const enclosed = mail.parts[at];
  if (!enclosed || mail.parts.slice(0, at).some(({ text }) => text.includes('@'))) return mail;
  const inner = await splitMail(Buffer.from(enclosed.text));
  const isReport = /^multipart\/report/i.test(inner.header('content-type'));
  return isReport && isFromMailSystem(inner) ? inner : mail;
}

function reportsIn(mail: Mail, signedAddress: string): Report[] {
  const sections = sectionsOf(mail.parts);
  const senders = [
    signedAddress.toLowerCase(),
    ...addressesIn(fieldValue(sections.original, 'from')),
  ];
  return findingsIn(mail, sections, senders).map((finding) =>
    makeReport('mail', { signedAddress }, unlessAboutSender(finding, senders)),
  );
}

function findingsIn(mail: Mail, sections: Sections, senders: string[]): Finding[] {
  // It is no failure, but it does show that the email left the relay.
  if (!sections.hasFieldsPart && isReply(mail, sections)) {
    const recipients = addressesIn(mail.header('from')).slice(0, 1);
    return [{ kind: 'relayed', recipients, diagnostic: 'A reply came to the return path' }];
  }
  const structured = [readAbuseReport(sections), readDeliveryStatus(sections), readSnsMail(mail)];
  return (
    structured.find((findings) => findings.length > 0) ?? readFreeText(mail, sections, senders)
  );
}

/** RFC 5965. */
function readAbuseReport({ fields }: Sections): Finding[] {
  const type = fieldValue(fields, 'feedback-type');
  if (!type) return [];
  const recipients = fields
    .filter(([name]) => name === 'original-rcpt-to' || name === 'removal-recipient')
    .flatMap(([, value]) => addressesIn(value));
  const isRecipientUncertain = new Set(recipients).size > 1;
  return [{ kind: kindOfFeedback(type), recipients, isRecipientUncertain, diagnostic: type }];
}

/** SNS also sends its JSON by mail, above a footer, and breaks a long line with "!" to do so. */
function readSnsMail({ parts }: Mail): Finding[] {
  const text = parts[0]?.text ?? '';
  if (!text.startsWith('{')) return [];
  const json = text.slice(0, text.lastIndexOf('}') + 1).replace(/!\n ?|\n/g, '');
  return sesFindings(Payload.parse(json));
}

/** A server that checks the sender may answer "<the sender's address>... User unknown". */
function unlessAboutSender(finding: Finding, senders: string[]): Finding {
  if (finding.bounce?.subType !== 'NoEmail') return finding;
  const named = addressesIn(finding.diagnostic ?? '');
  const isSender = (address: string) =>
    senders.includes(address) && !finding.recipients.includes(address);
  return named.length > 0 && named.every(isSender)
    ? { ...finding, bounce: { type: 'Permanent', subType: 'General' } }
    : finding;
}
