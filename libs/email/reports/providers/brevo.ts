import { makeReport } from '../make-report.js';
import type { Report } from '../report.js';
import { bounced, DROPPED, softBounced, type Outcome, type Payload } from './payload.js';

export function readBrevo(event: Payload): Report[] {
  const reason = event.text('reason');
  const outcome = outcomeOf(event.text('event'), reason);
  if (!outcome) return [];
  // Brevo gives our Message-ID if it has kept it, and otherwise the one that it queued the mail as.
  const id = event.text('message-id');
  const references = { echoedId: event.text('X-Mailin-custom'), messageId: id, relayMessageId: id };
  return [
    // Its `id` names the webhook and not the event, and only `ts_epoch` is surely in UTC.
    makeReport('brevo', references, {
      ...outcome,
      recipients: [event.text('email')],
      diagnostic: reason,
      time: Number(event.text('ts_epoch')) || 1000 * Number(event.text('ts_event', 'ts')),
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
