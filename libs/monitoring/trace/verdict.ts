import type { HandoverState, HistoryEntry } from '#handover';

export type Tone = 'good' | 'bad' | 'doubt' | 'wait' | 'plain';

export interface HandoverSummary {
  state: HandoverState;
  history: HistoryEntry[];
  /** It was resent without a person asking, which the history shows only as a retry. */
  resentUnasked?: boolean;
  /** Some of its recipients have it, and some do not. */
  partlySent?: boolean;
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
export const followsUnknown = (history: HistoryEntry[], index: number) =>
  history[index - 1]?.state === 'unknown' &&
  history[index - 1]?.attempt === history[index]?.attempt;

/** Answers "did this go out, and how many times?". An attempt with no clear answer may have. */
export function verdictOf({ state, history, resentUnasked, partlySent }: HandoverSummary) {
  const resends = history.filter(
    (one, at) => one.state === 'queued' && followsUnknown(history, at),
  );
  const possibleCopies = resends.length + (resentUnasked ? 1 : 0);
  const say = (tone: Tone, text: string) => ({ tone, text });

  if (state === 'unknown') {
    return say(
      'doubt',
      `May have been sent${possibleCopies ? `, up to ${times(possibleCopies + 1)}` : ''}`,
    );
  }
  if (state === 'sent') {
    const sent = history.some(isByHand) ? 'Marked as sent' : 'Sent';
    if (possibleCopies > 0) return say('doubt', `${sent}, possibly ${times(possibleCopies + 1)}`);
    if (sent !== 'Sent') return say('good', `${sent}, at most once`);
    return partlySent ? say('plain', 'Sent once, to some') : say('good', 'Sent once');
  }
  const ended = state === 'failed' || state === 'canceled';
  if (possibleCopies > 0)
    return say('doubt', `May have been sent; the resend ${ended ? 'did not go' : 'is under way'}`);
  if (partlySent) return say(ended ? 'plain' : 'wait', 'Sent once, to some');
  if (ended) return say(OUTCOMES[state][0], `Not sent: ${state}`);
  return say('wait', state === 'handing_over' ? 'Being handed over' : 'Not sent yet');
}
