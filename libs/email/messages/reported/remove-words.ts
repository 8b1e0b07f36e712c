import { reviseUnlessHandingOver } from '#handover';
import type { Sql } from '#platform/database';
import { lockEmails } from '../actions/retry.js';
import { isCopy } from '../copies.js';
import { hasUnknown, mapResults, type RecipientResult } from '../progress.js';

const withoutWords = (result: RecipientResult) =>
  result.status === 'bounced' && isCopy(result) ? { ...result, reply: null } : result;

/** Removes what reports said about these emails, which can quote them. Kinds and times stay. */
export async function removeReportedWords(tx: Sql, ids: string[]): Promise<void> {
  const cleared = await tx.query<{ id: string; kind: string }>(
    `UPDATE email_events SET detail = NULL WHERE email_id = ANY ($1) AND detail IS NOT NULL
     RETURNING email_id AS id, kind`,
    [ids],
  );
  // A bounce's words are also its recipient's reply.
  const bounced = cleared.filter(({ kind }) => kind === 'bounced').map(({ id }) => id);
  if (bounced.length === 0) return;
  const revisions = (await lockEmails(tx, bounced)).flatMap(({ id, state, progress }) => {
    if (!progress || state === 'handing_over') return [];
    const results = mapResults(progress.results, withoutWords);
    const otherCopies = progress.otherCopies?.map(({ place, result }) => ({
      place,
      result: withoutWords(result),
    }));
    return {
      id,
      state: state === 'claimed' ? ('queued' as const) : state,
      progress: { ...progress, results, otherCopies },
      partlyUnknown: hasUnknown(results),
    };
  });
  await reviseUnlessHandingOver(tx, revisions);
}
