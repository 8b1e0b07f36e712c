import type { Cause } from '../cause.js';
import { kindOfFeedback, makeReport, MAX_RECIPIENTS, type Finding } from '../make-report.js';
import { ECHOED_ID_KEY, type References, type Report } from '../report.js';
import { bounced, DROPPED, Payload, softBounced, type Outcome } from './payload.js';

const SOFT_CAUSES: Cause[] = [
  'MailboxFull',
  'MessageTooLarge',
  'ContentRejected',
  'AttachmentRejected',
];

/** SNS wraps the event as text, unless raw delivery is on. */
const unwrapped = (body: Payload) =>
  body.text('Type') === 'Notification' ? Payload.parse(body.text('Message')) : body;

export function readSes(body: Payload): Report[] {
  const references = sesReferences(unwrapped(body).at('mail'));
  return sesFindings(body).map((finding) => makeReport('ses', references, finding));
}

function sesReferences(mail: Payload): References {
  const header = mail
    .at('headers')
    .items()
    .find((each) => each.text('name').toLowerCase() === 'x-sendonce-id');
  return {
    // Tags come back only through a configuration set.
    echoedId: mail.at('tags').at(ECHOED_ID_KEY).items()[0]?.text() ?? header?.text('value'),
    relayMessageId: mail.text('messageId'),
  };
}

export function sesFindings(body: Payload): Finding[] {
  const event = unwrapped(body);
  const mail = event.at('mail');
  const everyone = { recipients: textsIn(mail.at('destination')) };
  switch (event.text('eventType', 'notificationType')) {
    case 'Send':
      return [{ ...everyone, kind: 'relayed' }];
    case 'Reject':
      return [{ ...everyone, ...DROPPED, diagnostic: event.at('reject').text('reason') }];
    case 'Delivery': {
      const delivery = event.at('delivery');
      const recipients = textsIn(delivery.at('recipients'));
      const diagnostic = delivery.text('smtpResponse');
      return [{ kind: 'delivered', recipients, diagnostic }];
    }
    case 'DeliveryDelay':
      return eachRecipient(event.at('deliveryDelay'), 'delayedRecipients', () => ({
        kind: 'delayed',
      }));
    case 'Bounce':
      return eachRecipient(event.at('bounce'), 'bouncedRecipients', outcomeOfBounce);
    case 'Complaint':
      return [readComplaint(event.at('complaint'))];
    default:
      return [];
  }
}

const textsIn = (list: Payload, ...keys: string[]) =>
  list.items().map((item) => item.text(...keys));

function eachRecipient(
  detail: Payload,
  list: string,
  outcomeOf: (detail: Payload, recipient: Payload) => Outcome,
): Finding[] {
  return detail
    .at(list)
    .items()
    .slice(0, MAX_RECIPIENTS)
    .map((recipient) => ({
      ...outcomeOf(detail, recipient),
      recipients: [recipient.text('emailAddress')],
      diagnostic:
        recipient.text('diagnosticCode', 'status') || detail.text('bounceSubType', 'delayType'),
    }));
}

function outcomeOfBounce(bounce: Payload, recipient: Payload): Outcome {
  const type = bounce.text('bounceType');
  const subType = bounce.text('bounceSubType');
  const said = `${recipient.text('diagnosticCode')} ${recipient.text('status')}`.trim();
  if (/Suppress|Unsubscribed/.test(subType)) return DROPPED;
  if (recipient.text('action') === 'delayed') return { kind: 'delayed' };
  // SES keeps Permanent for mailboxes that do not exist, and calls a block Transient.
  if (type === 'Permanent') return bounced(said, 'NoEmail');
  if (type !== 'Transient') return bounced(said);
  // This is how SES passes on an out-of-office reply: no server has reported a failure.
  if (subType === 'General' && !said && !recipient.text('action')) return { kind: 'relayed' };
  return softBounced(
    said,
    SOFT_CAUSES.find((cause) => cause === subType),
  );
}

function readComplaint(complaint: Payload): Finding {
  const recipients = textsIn(complaint.at('complainedRecipients'), 'emailAddress');
  const diagnostic = complaint.text('complaintSubType', 'complaintFeedbackType');
  const facts = { recipients, diagnostic };
  // Nobody has complained of this email: SES held it back for an earlier complaint.
  if (diagnostic.includes('Suppress')) return { ...facts, ...DROPPED };
  // SES lists everyone at the domain that complained.
  const isRecipientUncertain = recipients.length > 1;
  return { ...facts, kind: kindOfFeedback(diagnostic), isRecipientUncertain };
}
