import type { HistoryEntry } from '#handover';
import { isByHand, OUTCOMES, times, type Tone } from './verdict.js';

/** The request that made an email or a campaign. */
export interface OriginalRequest {
  createdAt: Date;
  key: string | null;
  replays: { mismatch: boolean; count: number; firstAt: Date; lastAt: Date }[];
}

export interface TimelineEntry {
  at: Date;
  tone: Tone;
  title: string;
  detail?: string;
  /** When it last happened, if it happened more than once. */
  until?: Date;
}

type AttemptOutcome = (entry: HistoryEntry) => [Tone, string];

const followsUnknown = (history: HistoryEntry[], index: number) =>
  history[index - 1]?.state === 'unknown' &&
  history[index - 1]?.attempt === history[index]?.attempt;

function entryOf(entry: HistoryEntry, isLate: boolean, outcomeOf: AttemptOutcome): TimelineEntry {
  const { attempt, state, detail } = entry;
  const at = new Date(entry.at);
  const isDecision =
    state === 'canceled' ||
    isByHand(entry) ||
    /^(Resen[dt]|Retried|Resolved|Canceled)\b/.test(detail);
  if (isDecision) return { at, tone: 'plain', title: detail };
  const [tone, outcome] = outcomeOf(entry);
  const late = isLate ? ', by a late answer' : '';
  return { at, tone, title: `Attempt ${attempt}: ${outcome}${late}`, detail };
}

/** The request, its replays and every attempt, in order of time. */
export function timelineOf(
  { createdAt, key, replays }: OriginalRequest,
  history: HistoryEntry[],
  others: TimelineEntry[] = [],
  outcomeOf: AttemptOutcome = ({ state }) => OUTCOMES[state],
) {
  const accepted: TimelineEntry = {
    at: createdAt,
    tone: 'plain',
    title: 'Accepted',
    detail: key === null ? 'No Idempotency-Key, so a retry would have sent again' : undefined,
  };
  const replayed = replays.map(({ mismatch, count, firstAt, lastAt }): TimelineEntry => ({
    at: firstAt,
    until: count > 1 ? lastAt : undefined,
    tone: mismatch ? 'doubt' : 'plain',
    title: `Replayed ${times(count)}${mismatch ? ' with a different body' : ''}`,
    detail: mismatch
      ? 'The different body was not sent. If it was meant to be, it needs its own key.'
      : 'Answered from the key. Nothing was sent again.',
  }));
  const attempts = history.map((entry, at) =>
    entryOf(entry, followsUnknown(history, at), outcomeOf),
  );
  const later = [...replayed, ...attempts, ...others];
  return [accepted, ...later.sort((one, other) => one.at.getTime() - other.at.getTime())];
}
