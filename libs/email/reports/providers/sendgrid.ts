import { makeReport } from '../make-report.js';
import { ECHOED_ID_KEY, type Report } from '../report.js';
import { bounced, DROPPED, softBounced, type Outcome, type Payload } from './payload.js';

export function readSendgrid(event: Payload): Report[] {
  const outcome = outcomeOf(event);
  if (!outcome) return [];
  const references = {
    echoedId: event.text(ECHOED_ID_KEY),
    // It starts with the id from "250 Ok: queued as", and goes on to name SendGrid's own servers.
    relayMessageId: event.text('sg_message_id').split('.', 1)[0],
  };
  return [
    makeReport('sendgrid', references, {
      ...outcome,
      recipients: [event.text('email')],
      diagnostic: event.text('reason', 'response', 'status'),
    }),
  ];
}

function outcomeOf(event: Payload): Outcome | undefined {
  switch (event.text('event')) {
    case 'processed':
      return { kind: 'relayed' };
    case 'delivered':
      return { kind: 'delivered' };
    case 'deferred':
      return { kind: 'delayed' };
    case 'spamreport':
      return { kind: 'complained' };
    case 'dropped':
      return DROPPED;
    case 'bounce': {
      const said = `${event.text('reason')} ${event.text('status')}`;
      if (['blocked', 'expired'].includes(event.text('type'))) return softBounced(said);
      const isInvalid = event.text('bounce_classification') === 'Invalid Address';
      return bounced(said, isInvalid ? 'NoEmail' : undefined);
    }
    default:
      return undefined;
  }
}
