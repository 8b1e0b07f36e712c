import { makeReport } from '../make-report.js';
import { ECHOED_ID_KEY, type Report } from '../report.js';
import { bounced, DROPPED, softBounced, type Outcome, type Payload } from './payload.js';

export function readPostmark(event: Payload): Report[] {
  const outcome = outcomeOf(event);
  if (!outcome) return [];
  const references = {
    echoedId: event.at('Metadata').text(ECHOED_ID_KEY),
    relayMessageId: event.text('MessageID'),
  };
  return [
    makeReport('postmark', references, {
      ...outcome,
      recipients: [event.text('Email', 'Recipient')],
      diagnostic: event.text('Details', 'Description'),
    }),
  ];
}

function outcomeOf(event: Payload): Outcome | undefined {
  switch (event.text('RecordType')) {
    case 'Delivery':
      return { kind: 'delivered' };
    case 'SpamComplaint':
      return { kind: 'complained' };
    case 'Bounce':
      return outcomeOfBounce(event.text('Type'), event.text('Details'));
    default:
      return undefined;
  }
}

/** Postmark files all that comes back as a bounce, down to auto-replies and requests to unsubscribe. */
function outcomeOfBounce(type: string, details: string): Outcome {
  switch (type) {
    case 'HardBounce':
      return bounced(details, 'NoEmail');
    case 'SoftBounce':
    case 'Blocked':
    case 'DMARCPolicy':
      return softBounced(details);
    case 'SpamNotification':
      return softBounced(details, 'ContentRejected');
    case 'VirusNotification':
      return softBounced(details, 'AttachmentRejected');
    case 'Transient':
    case 'DnsError':
      return { kind: 'delayed' };
    case 'SpamComplaint':
      return { kind: 'complained' };
    case 'BadEmailAddress':
    case 'ManuallyDeactivated':
    case 'SMTPApiError':
      return DROPPED;
    default:
      return { kind: 'relayed' };
  }
}
