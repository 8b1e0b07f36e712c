import type { HistoryEntry } from '#handover';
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
