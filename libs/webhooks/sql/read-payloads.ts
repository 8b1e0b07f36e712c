import type { Sql } from '#platform/database';
import { payloadAt, type Bundle } from '../bundle.js';

/** An event has a payload of its own, or a position in a bundle. */
export type StoredPayload =
  { payload: string; bundleId: null } | { payload: null; bundleId: string; position: number };

export const STORED_PAYLOAD = 'payload, bundle_id AS "bundleId", position';

/** Of a row of `webhook_events`. It changes when the payload is rewritten, and costs no reading of it. */
export const PAYLOAD_VERSION =
  'coalesce((SELECT xmin FROM webhook_bundles WHERE id = bundle_id), webhook_events.xmin)::text';

/**
 * The same, or null while `rewriteEvents` has the payload locked: waiting would hold up a whole group of
 * records. A rewrite that comes later waits for this lock, and so sees what is committed with it.
 */
export const LOCKED_PAYLOAD_VERSION = `CASE WHEN bundle_id IS NULL
  THEN (SELECT xmin FROM webhook_events own WHERE own.id = webhook_events.id FOR SHARE SKIP LOCKED)
  ELSE (SELECT xmin FROM webhook_bundles WHERE id = bundle_id FOR SHARE SKIP LOCKED) END::text`;

/** Reads each bundle once, and gives a function that writes out one event's payload when it is needed. */
export async function readPayloads(sql: Sql, events: StoredPayload[]) {
  const ids = [...new Set(events.flatMap(({ bundleId }) => bundleId ?? []))];
  const rows =
    ids.length === 0
      ? []
      : await sql.query<{ id: string; payload: string }>(
          'SELECT id, payload FROM webhook_bundles WHERE id = ANY ($1)',
          [ids],
        );
  const bundles = new Map(rows.map(({ id, payload }) => [id, JSON.parse(payload) as Bundle]));
  return (event: StoredPayload) =>
    event.bundleId === null
      ? event.payload
      : payloadAt(bundles.get(event.bundleId) as Bundle, event.position);
}
