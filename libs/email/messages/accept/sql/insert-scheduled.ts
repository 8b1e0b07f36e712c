import type { GroupWriter } from '#idempotency';
import { insertEventsFrom, type AddressedEvent } from '#webhooks';
import { INSERT_EMAILS, type EmailRequest } from './insert-emails.js';

export type RequestWithEvents = EmailRequest & { events: AddressedEvent[] };

// `$4` maps each request's id to its events.
const OF_ACCEPTED = `(
  SELECT jsonb_agg(event) FROM accepted, jsonb_array_elements($4::jsonb -> request_id::text) AS event)`;

/** Emails with their `email.scheduled` events. It is a statement apart, so other mail does not pay for it. */
export const INSERT_SCHEDULED: GroupWriter<RequestWithEvents> = {
  ctes: [...INSERT_EMAILS.ctes, ...insertEventsFrom(OF_ACCEPTED)],

  values: (requests) => [
    ...INSERT_EMAILS.values(requests),
    JSON.stringify(
      Object.fromEntries(requests.map(({ newKey, events }) => [newKey.requestId, events])),
    ),
  ],

  bytes: (request) =>
    request.events.reduce((sum, { payload }) => sum + payload.length, INSERT_EMAILS.bytes(request)),
};
