import { hash } from 'node:crypto';
import type { Sql } from '#platform/database';
import { findBodies } from '../bodies.js';
import { findLaterLikeIt } from './sql/reopen-excused.js';

const MAX_COMPARED = 100;

/**
 * Those of these emails whose account has since sent the same people the same words. With too many
 * later ones to compare, it may have. This can take seconds, so call it with no lock held.
 */
export async function findSentAgain(sql: Sql, ids: string[]): Promise<Set<string>> {
  const digests = new Map<string, string>();
  const digestOf = async (id: string) => {
    const digest = digests.get(id) ?? hash('sha256', JSON.stringify(await findBodies(sql, id)));
    digests.set(id, digest);
    return digest;
  };
  const wasSentAgain = async (id: string) => {
    const later = await findLaterLikeIt(sql, id, MAX_COMPARED + 1);
    if (later.length > MAX_COMPARED) return true;
    for (const again of later) if ((await digestOf(again.id)) === (await digestOf(id))) return true;
    return false;
  };
  const found = new Set<string>();
  for (const id of ids) if (await wasSentAgain(id)) found.add(id);
  return found;
}
