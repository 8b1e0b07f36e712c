import type { HandoverState, HistoryEntry } from '#handover';

export type Tone = 'good' | 'bad' | 'doubt' | 'wait' | 'plain';

/** The request that made an email or a campaign. */
export interface Origin {
  createdAt: Date;
  key: string | null;
  replays: { mismatch: boolean; count: number; firstAt: Date; lastAt: Date }[];
}

export interface Moment {
  at: Date;
  tone: Tone;
  title: string;
  detail?: string;
  /** When it last happened, if it happened more than once. */
  until?: Date;
}

export interface HandoverSummary {
  state: HandoverState;
  history: HistoryEntry[];
  /** It was resent without a person asking, which the history shows only as a retry. */
  resentUnasked?: boolean;
  /** Some of its recipients have it, and some do not. */
  partlySent?: boolean;
}

const OUTCOMES: Record<HandoverState, [Tone, string]> = {
  queued: ['wait', 'to be tried again'],
  claimed: ['wait', 'taken up'],
  handing_over: ['wait', 'being handed over'],
  sent: ['good', 'sent'],
  failed: ['bad', 'failed'],
  unknown: ['doubt', 'no clear answer'],
  canceled: ['plain', 'canceled'],
};

const times = (count: number) => ['once', 'twice'][count - 1] ?? `${count} times`;
const isByHand = (entry?: HistoryEntry) => entry?.detail.startsWith('Marked as sent') ?? false;
const followsUnknown = (history: HistoryEntry[], index: number) =>
  history[index - 1]?.state === 'unknown' &&
  history[index - 1]?.attempt === history[index]?.attempt;

/** Answers "did this go out, and how many times?". An attempt with no clear answer may have. */
export function verdictOf({ state, history, resentUnasked, partlySent }: HandoverSummary) {
  const resends = history.filter(
    (one, at) => one.state === 'queued' && followsUnknown(history, at),
  );
  const doubts = resends.length + (resentUnasked ? 1 : 0);
  const say = (tone: Tone, text: string) => ({ tone, text });

  if (state === 'unknown') {
    return say('doubt', `May have been sent${doubts ? `, up to ${times(doubts + 1)}` : ''}`);
  }
  if (state === 'sent') {
    const sent = history.some(isByHand) ? 'Marked as sent' : 'Sent';
    if (doubts > 0) return say('doubt', `${sent}, possibly ${times(doubts + 1)}`);
    if (sent !== 'Sent') return say('good', `${sent}, at most once`);
    return partlySent ? say('plain', 'Sent once, to some') : say('good', 'Sent once');
  }
  const ended = state === 'failed' || state === 'canceled';
  if (doubts > 0)
    return say('doubt', `May have been sent; the resend ${ended ? 'did not go' : 'is under way'}`);
  if (partlySent) return say(ended ? 'plain' : 'wait', 'Sent once, to some');
  if (ended) return say(OUTCOMES[state][0], `Not sent: ${state}`);
  return say('wait', state === 'handing_over' ? 'Being handed over' : 'Not sent yet');
}

function momentOf(entry: HistoryEntry, index: number, history: HistoryEntry[]): Moment {
  const { attempt, state, detail } = entry;
  const [tone, outcome] = OUTCOMES[state];
  const at = new Date(entry.at);
  if (state === 'canceled') return { at, tone, title: detail };
  const isDecision = isByHand(entry) || /^(Resen[dt]|Retried|Resolved) /.test(detail);
  if (isDecision) return { at, tone: 'plain', title: detail };
  const late = followsUnknown(history, index) ? ', by a late answer' : '';
  return { at, tone, title: `Attempt ${attempt}: ${outcome}${late}`, detail };
}

export function timelineOf(
  { createdAt, key, replays }: Origin,
  history: HistoryEntry[],
  others: Moment[] = [],
) {
  const accepted: Moment = {
    at: createdAt,
    tone: 'plain',
    title: 'Accepted',
    detail: key === null ? 'No Idempotency-Key, so a retry would have sent again' : undefined,
  };
  const replayed = replays.map(({ mismatch, count, firstAt, lastAt }): Moment => ({
    at: firstAt,
    until: count > 1 ? lastAt : undefined,
    tone: mismatch ? 'doubt' : 'plain',
    title: `Replayed ${times(count)}${mismatch ? ' with a different body' : ''}`,
    detail: mismatch
      ? 'The different body was not sent. If it was meant to be, it needs its own key.'
      : 'Answered from the key. Nothing was sent again.',
  }));
  const later = [...replayed, ...history.map(momentOf), ...others];
  return [accepted, ...later.sort((one, other) => one.at.getTime() - other.at.getTime())];
}
