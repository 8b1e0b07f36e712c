import { makeReport } from '../make-report.js';
import type { Report } from '../report.js';
import { bounced, DROPPED, softBounced, type Outcome, type Payload } from './payload.js';

export function readBrevo(event: Payload): Report[] {
  const reason = event.text('reason');
  const outcome = outcomeOf(event.text('event'), reason);
  if (!outcome) return [];
  const references = {
    echoedId: event.text('X-Mailin-custom'),
    relayMessageId: event.text('message-id'),
  };
  return [
    makeReport('brevo', references, {
      ...outcome,
      recipients: [event.text('email')],
      diagnostic: reason,
    }),
  ];
}

function outcomeOf(type: string, reason: string): Outcome | undefined {
  switch (type) {
    case 'request':
      return { kind: 'relayed' };
    case 'delivered':
      return { kind: 'delivered' };
    case 'deferred':
      return { kind: 'delayed' };
    case 'spam':
    case 'complaint':
      return { kind: 'complained' };
    case 'hard_bounce':
    case 'invalid_email':
      return bounced(reason, 'NoEmail');
    case 'soft_bounce':
      return softBounced(reason);
    case 'blocked':
    case 'error':
      return DROPPED;
    default:
      return undefined;
  }
}
