import type { ListWindow } from '#platform/paging';

export const FIRST_RECIPIENT = 'lower(envelope_to[1]) COLLATE "C"';
const COPIED = 'cardinality(envelope_to) > 1 AND lower_each(envelope_to[2:]) @> ARRAY[lower($3)]';
const NEAREST = 5000;

/**
 * A query for ids that include the next `$2` emails, from the id `$1` on, that meet `condition` and
 * have the recipient `$3`: to, cc or bcc, in any case.
 *
 * The nearest emails are read first. They fill the page of an address that is on much of the mail,
 * such as an archive, and they are all that a small account has. Only then are the indexes read: that
 * of further recipients has no order, so gives all its matches, and both hold every account's mail.
 * The first is asked for a range, as for an equality the planner may walk the whole table by id.
 */
export function idsAddressed(
  { operator, order }: Pick<ListWindow, 'operator' | 'order'>,
  condition = 'true',
): string {
  const inWindow = `${condition} AND id ${operator} $1`;
  const ahead = `FROM emails WHERE ${inWindow} ORDER BY id ${order}`;
  return `
    WITH near AS (
      SELECT id FROM (SELECT id, envelope_to ${ahead} LIMIT ${NEAREST}) nearest
      WHERE ${FIRST_RECIPIENT} = lower($3) OR (${COPIED}) ORDER BY id ${order} LIMIT $2
    )
    SELECT id FROM near
    UNION SELECT id FROM (
      (SELECT id FROM emails
       WHERE ${FIRST_RECIPIENT} >= lower($3) AND ${FIRST_RECIPIENT} <= lower($3) AND ${inWindow}
       ORDER BY ${FIRST_RECIPIENT} ${order}, id ${order} LIMIT $2)
      UNION ALL
      SELECT id FROM (SELECT id, account_id FROM emails WHERE ${COPIED} OFFSET 0) copied
      WHERE ${inWindow}
      OFFSET 0) far
    WHERE (SELECT count(*) FROM near) < $2 AND (SELECT true ${ahead} OFFSET ${NEAREST} LIMIT 1)`;
}
