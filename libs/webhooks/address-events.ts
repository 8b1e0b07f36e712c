import { isTestAccount, newId } from '#platform/ids';
import { payloadAt, type Bundle, type EventData } from './bundle.js';
import type { EventType } from './event-types.js';
import type { Subscriber } from './sql/find-subscribers.js';
import type { AddressedEvent } from './sql/insert-events.js';

export interface NewEvent {
  accountId: string;
  type: EventType;
  data: object;
  /** More of `data`. Consecutive events that name the same object here store it once. */
  shared?: object;
  /** The hand-over whose outcome it reports, if it is stored in the statement that records that. */
  causeId?: string;
}

// Other accounts' changes share the commit that stores an event, so what one account adds to it is bounded.
const COPIES_PER_COMMIT = 200;
const COPIED_BYTES_PER_BUNDLE = 16 * 1024;

/**
 * What to store for the events that some webhook wants. A few small events are copied for each webhook
 * at once. The rest are stored as bundles, for `FanOut` to queue after the commit.
 */
export function addressEvents(
  events: NewEvent[],
  subscribersOf: (accountId: string) => Subscriber[] | undefined,
): AddressedEvent[] {
  const createdAt = new Date().toISOString();
  const copiesByAccount = new Map<string, number>();

  return runsIn(events).flatMap((run): AddressedEvent[] => {
    const { accountId, causeId } = run[0];
    const subscribers = subscribersOf(accountId) ?? [];
    const wanted = run.filter(({ type }) => wanting(subscribers, type).length > 0);
    if (wanted.length === 0) return [];
    const bundle = bundleOf(run[0], wanted, createdAt);
    const deliveries = wanted.reduce((sum, { type }) => sum + wanting(subscribers, type).length, 0);
    const copied = (copiesByAccount.get(accountId) ?? 0) + deliveries;

    // A bundle for one delivery would save nothing.
    if (deliveries > 1) {
      const copiedBytes = deliveries * payloadAt(bundle, 0).length;
      if (copied > COPIES_PER_COMMIT || copiedBytes > COPIED_BYTES_PER_BUNDLE) {
        const payload = JSON.stringify(bundle);
        return [
          {
            accountId,
            causeId,
            payload,
            copies: [],
            bundle: { id: newId(), subscribers, deliveries },
          },
        ];
      }
    }
    copiesByAccount.set(accountId, copied);
    return wanted.map(({ type }, position) => ({
      accountId,
      causeId,
      payload: payloadAt(bundle, position),
      copies: wanting(subscribers, type).map(({ id }) => ({ id: newId(), webhookId: id, type })),
    }));
  });
}

/** Lets one request's events be stored as one bundle, although they have no field in common. */
export function bundled(events: NewEvent[]): NewEvent[] {
  const shared = {};
  return events.map((event) => ({ ...event, shared }));
}

export const wanting = (subscribers: Subscriber[], type: string) =>
  subscribers.filter(({ events }) => events.includes(type));

function runsIn(events: NewEvent[]) {
  const runs: [NewEvent, ...NewEvent[]][] = [];
  for (const event of events) {
    const run = runs.at(-1);
    if (event.shared && event.shared === run?.[0].shared) run.push(event);
    else runs.push([event]);
  }
  return runs;
}

const bundleOf = (
  { accountId, shared, data }: NewEvent,
  events: NewEvent[],
  createdAt: string,
): Bundle => ({
  created_at: createdAt,
  test: isTestAccount(accountId) || undefined,
  data: (shared ?? data) as EventData,
  events: events.map(({ type, data }) => ({ type, data: shared ? (data as EventData) : {} })),
});
