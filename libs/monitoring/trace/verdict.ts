import type { HandoverState, HistoryEntry } from '#handover';

export type Tone = 'good' | 'bad' | 'doubt' | 'wait' | 'plain';

export interface HandoverSummary {
  state: HandoverState;
  history: HistoryEntry[];
  /** It was resent without a person asking, which the history shows only as a retry. */
  resentUnasked?: boolean;
  /** How many earlier copies may have arrived, where that is known better than the history tells. */
  extraCopies?: number;
  /** Some of its recipients have it, and some do not. */
  partlySent?: boolean;
  /** Some of its recipients are unknown, whatever the state of the rest. */
  partlyUnknown?: boolean;
  /** Of the recipients for whom the relay took it, those for whom it then bounced. */
  bounced?: 'all' | 'some';
}

export const OUTCOMES: Record<HandoverState, [Tone, string]> = {
  queued: ['wait', 'to be tried again'],
  claimed: ['wait', 'taken up'],
  handing_over: ['wait', 'being handed over'],
  sent: ['good', 'sent'],
  failed: ['bad', 'failed'],
  unknown: ['doubt', 'no clear answer'],
  canceled: ['plain', 'canceled'],
};

export const times = (count: number) => ['once', 'twice'][count - 1] ?? `${count} times`;
export const isByHand = (entry?: HistoryEntry) =>
  entry?.detail.startsWith('Marked as sent') ?? false;

function countResends(history: HistoryEntry[]): number {
  const [first, second] = history;
  // A long history keeps its first entry and its latest, so the resend between them may be gone.
  const wasDropped = first?.state === 'unknown' && second && second.attempt > first.attempt;
  return history.filter(({ detail }) => /^Resen[dt] /.test(detail)).length + (wasDropped ? 1 : 0);
}

/** Answers "did this go out, and how many times?". An attempt with no clear answer may have. */
export function verdictOf(summary: HandoverSummary) {
  const { state, history, resentUnasked, partlySent, partlyUnknown } = summary;
  const possibleCopies = summary.extraCopies ?? countResends(history) + (resentUnasked ? 1 : 0);
  const atMost = times(possibleCopies + 1);
  const say = (tone: Tone, text: string) => ({ tone, text });

  if (state === 'unknown' || partlyUnknown) {
    const upTo = possibleCopies > 0 ? `, up to ${atMost}` : '';
    if (state !== 'unknown') return say('doubt', `May have been sent to some${upTo}; others wait`);
    return say(
      'doubt',
      `${partlySent ? 'Sent to some, maybe to others' : 'May have been sent'}${upTo}`,
    );
  }
  const ended = state === 'failed' || state === 'canceled';
  if (state === 'sent' || partlySent) {
    const sent = history.some(isByHand) ? 'Marked as sent' : 'Sent';
    const toSome = partlySent ? ', to some' : '';
    if (possibleCopies > 0) return say('doubt', `${sent}, possibly ${atMost}${toSome}`);
    const text = sent === 'Sent' ? `Sent once${toSome}` : `${sent}, at most once${toSome}`;
    if (summary.bounced === 'all') return say('bad', `${text}; it bounced`);
    if (summary.bounced === 'some') return say('plain', `${text}; it bounced for some`);
    if (!partlySent) return say('good', text);
    return say(ended || state === 'sent' ? 'plain' : 'wait', text);
  }
  if (possibleCopies > 0)
    return say('doubt', `May have been sent; the resend ${ended ? 'did not go' : 'is under way'}`);
  if (ended) return say(OUTCOMES[state][0], `Not sent: ${state}`);
  return say('wait', state === 'handing_over' ? 'Being handed over' : 'Not sent yet');
}
