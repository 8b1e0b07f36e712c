import { makeReport } from '../make-report.js';
import { ECHOED_ID_KEY, type Report } from '../report.js';
import { bounced, DROPPED, softBounced, type Outcome, type Payload } from './payload.js';

export function readMailgun(body: Payload): Report[] {
  const event = body.at('event-data');
  const status = event.at('delivery-status');
  const code = status.text('code');
  const words = status.text('message', 'description') || event.at('reject').text('reason');
  const diagnostic = words.startsWith(code) ? words : `${code} ${words}`;
  const outcome = outcomeOf(event, diagnostic);
  if (!outcome) return [];
  const references = { echoedId: event.at('user-variables').text(ECHOED_ID_KEY) };
  return [
    makeReport('mailgun', references, {
      ...outcome,
      recipients: [event.text('recipient')],
      diagnostic,
    }),
  ];
}

function outcomeOf(event: Payload, diagnostic: string): Outcome | undefined {
  switch (event.text('event')) {
    case 'accepted':
      return { kind: 'relayed' };
    case 'delivered':
      return { kind: 'delivered' };
    case 'complained':
      return { kind: 'complained' };
    case 'rejected':
      return DROPPED;
    case 'failed': {
      if (event.text('severity') === 'temporary') return { kind: 'delayed' };
      const reason = event.text('reason');
      if (reason.startsWith('suppress-')) return DROPPED;
      return reason === 'old' ? softBounced(diagnostic) : bounced(diagnostic);
    }
    default:
      return undefined;
  }
}
