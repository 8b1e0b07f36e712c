export type EventData = Record<string, unknown>;

/**
 * Events about one thing, such as one for each recipient of an email, with what they have in common
 * written once. A single event is a bundle whose `data` is all of it.
 */
export interface Bundle {
  created_at: string;
  /** Left out for live mail. */
  test?: true;
  data: EventData;
  events: { type: string; data: EventData }[];
}

/** The request body for one of a bundle's events. The same bundle always gives the same bytes. */
export function payloadAt({ events, data: shared, ...envelope }: Bundle, position: number): string {
  const { type, data } = events[position] as Bundle['events'][number];
  return JSON.stringify({ type, ...envelope, data: { ...shared, ...data } });
}
