import type { Sql } from '#platform/database';
import type { PeerHealth } from '../channel.js';
import { toJsonb } from './apply-changes.js';

/** Tells operators that this worker serves the channel, and what is in its way. */
export async function reportWorker(sql: Sql, id: string, channel: string, peers: PeerHealth[]) {
  await sql.query(
    `WITH forgotten AS (DELETE FROM workers WHERE id <> $1 AND seen_at < now() - interval '1 hour')
     INSERT INTO workers (id, channel, trouble, peers, seen_at) VALUES ($1, $2, $3, $4, now())
     ON CONFLICT (id, channel) DO UPDATE
     SET trouble = excluded.trouble, peers = excluded.peers, seen_at = excluded.seen_at`,
    [id, channel, peers.find(({ trouble }) => trouble)?.trouble ?? null, toJsonb(peers)],
  );
}
