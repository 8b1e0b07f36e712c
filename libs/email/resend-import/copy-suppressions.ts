import { adoptSuppressions, countSuppressed, suppressionKeyOf } from '#email/suppressions';
import { isId } from '#platform/ids';
import { isStorableText } from '#platform/validation';
import { dateOf, type ImportContext } from './copy-item.js';
import type { ResendItem } from './resend-api.js';
import { lockImportsOf, saveImportedSuppressions } from './sql/imported-items.js';

/** One page in one transaction. Each is brought once, so one that is removed here stays removed. */
export async function copySuppressions(
  { db, accountId, report }: ImportContext,
  page: ResendItem[],
): Promise<void> {
  const readable = page.flatMap((item) => {
    const given = typeof item.email === 'string' ? item.email : '';
    const email = isStorableText(given) ? suppressionKeyOf(given) : undefined;
    if (email) return { item, email };
    report.refuse(
      'suppressions',
      given || item.id,
      'It is not an address that Sendonce can send to',
    );
    return [];
  });

  const ids = readable.map(({ item }) => item.id);
  const { created, kept } = await db.transaction(async (tx) => {
    await lockImportsOf(tx, accountId);
    const newIds = await saveImportedSuppressions(tx, accountId, ids);
    const fresh = readable.filter(({ item }) => newIds.has(item.id));
    const earlier = new Set(
      readable.flatMap(({ item, email }) => (newIds.has(item.id) ? [] : email)),
    );
    return {
      created: await adoptSuppressions(tx, accountId, fresh.map(suppressionOf)),
      kept: earlier.size - (await countSuppressed(tx, accountId, [...earlier])),
    };
  });
  const counts = report.counts.suppressions;
  counts.created += created;
  counts.kept += kept;
  counts.unchanged += readable.length - created - kept;
}

/** An origin that is not known here must not cost the suppression. */
function suppressionOf({ item, email }: { item: ResendItem; email: string }) {
  const { origin, source_id: sourceId } = item;
  const createdAt = dateOf(item.created_at);
  return origin === 'bounce' || origin === 'complaint'
    ? ({ email, createdAt, origin, sourceId: isId(sourceId) ? sourceId : null } as const)
    : ({ email, createdAt, origin: 'manual', sourceId: null } as const);
}
