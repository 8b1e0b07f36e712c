import type { ChannelSpec, HandoverState } from '#handover';

export const EMAIL_CHANNEL: ChannelSpec = { name: 'email', idsPerJob: 100 };

export type RecipientStatus =
  'queued' | 'deferred' | 'sent' | 'bounced' | 'failed' | 'suppressed' | 'canceled' | 'unknown';

export interface RecipientResult {
  status: RecipientStatus;
  reply: string | null;
}

export type Results = Record<string, RecipientResult>;

/** What an email's hand-over has learned so far. A recipient with no result has not been tried. */
export interface Progress {
  results: Results;
  deferrals?: number;
  firstDeferredAt?: number;
  /** The one automatic resend has been used. */
  resent?: true;
  /** Recipients whose result was saved with a mark, which commits no event or suppression. */
  unreported?: string[];
}

/** Who the relay had agreed to take when the final dot was about to go. */
export interface Mark {
  relay: string;
  recipients: string[];
}

export const resultFor = (
  addresses: string[],
  status: RecipientStatus,
  reply: string | null,
): Results => Object.fromEntries(addresses.map((address) => [address, { status, reply }]));

export const withStatus = (envelope: string[], results: Results, ...statuses: RecipientStatus[]) =>
  envelope.filter((address) => statuses.includes(results[address]?.status ?? 'queued'));

export const stillDue = (envelope: string[], results: Results) =>
  withStatus(envelope, results, 'queued', 'deferred');

/** An unknown holds the whole email for a person; otherwise it is done when every recipient is. */
export function stateFrom(envelope: string[], results: Results) {
  if (withStatus(envelope, results, 'unknown').length > 0) return 'unknown';
  if (stillDue(envelope, results).length > 0) return 'queued';
  return withStatus(envelope, results, 'sent').length > 0 ? 'sent' : 'failed';
}

interface DeliveryState {
  state: HandoverState;
  progress: Progress | null;
}

export function recipientsOf(envelope: string[], { state, progress }: DeliveryState) {
  const results = { ...progress?.results };
  if (state === 'canceled')
    Object.assign(results, resultFor(stillDue(envelope, results), 'canceled', null));
  return envelope.map((address) => ({
    address,
    ...(results[address] ?? { status: 'queued' as const, reply: null }),
  }));
}

export function lastEventOf({ state, progress }: DeliveryState, scheduledAt: Date | null) {
  if (state === 'sent' || state === 'unknown' || state === 'canceled') return state;
  const statuses = Object.values(progress?.results ?? {}).map(({ status }) => status);
  if (state === 'failed') {
    if (statuses.includes('bounced')) return 'bounced';
    return statuses.includes('suppressed') && !statuses.includes('failed')
      ? 'suppressed'
      : 'failed';
  }
  if (statuses.includes('deferred')) return 'delivery_delayed';
  return scheduledAt && scheduledAt.getTime() > Date.now() ? 'scheduled' : 'queued';
}
