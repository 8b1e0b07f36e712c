import type { EmailEvent } from '#email/messages';
import type { HistoryEntry } from '#handover';
import type { TimelineEntry } from './timeline.js';
import { OUTCOMES, type Tone } from './verdict.js';

const TAKEN = /^(2\d\d|Captured as )/;
const UNANSWERED = /^The (relay had the whole message|worker stopped while)/;
const NO_RELAY = /^(The relay .+? is not taking mail|SMTP_URL has none)/;

/**
 * What one attempt did. An entry's state is that of the whole email, while an attempt may be for only
 * some of its recipients, so the state alone would call a further transaction a retry.
 */
export function emailAttemptOutcome({ state, detail }: HistoryEntry): [Tone, string] {
  if (UNANSWERED.test(detail)) return OUTCOMES.unknown;
  if (TAKEN.test(detail))
    return state === 'sent' ? OUTCOMES.sent : ['good', 'sent to some recipients'];
  if (state === 'sent') return ['plain', 'ended, sent to only some recipients'];
  if (state === 'unknown') return ['doubt', 'ended, with some recipients still unknown'];
  if (state === 'queued' && NO_RELAY.test(detail)) return ['wait', 'relay not available'];
  return OUTCOMES[state];
}

const REPORTS: Record<EmailEvent['kind'], [Tone, string]> = {
  relayed: ['good', 'passed on for'],
  delayed: ['wait', 'delayed for'],
  delivered: ['good', 'delivered to'],
  bounced: ['bad', 'bounced for'],
  complained: ['bad', 'reported as spam by'],
};

export function reportEntry(
  { envelopeTo }: { envelopeTo: string[] },
  { kind, place, source, detail, createdAt }: EmailEvent & { createdAt: Date },
): TimelineEntry {
  const [tone, what] = REPORTS[kind];
  const title = `Report from ${source}: ${what} ${envelopeTo[place] as string}`;
  return { at: createdAt, tone, title, detail: detail ?? undefined };
}
