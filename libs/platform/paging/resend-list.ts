import { invalid } from '#platform/errors';
import { isId } from '#platform/ids';

export interface ListQuery {
  limit?: unknown;
  after?: unknown;
  before?: unknown;
}

export interface ResendList<Item> {
  object: 'list';
  has_more: boolean;
  data: Item[];
}

/** Rows with `id <operator> cursor`, by id in this order, at most `take` of them. */
export interface ListWindow {
  operator: '<' | '>';
  cursor: string;
  order: 'ASC' | 'DESC';
  take: number;
}

const LAST_ID = 'ffffffff-ffff-ffff-ffff-ffffffffffff';

/** One page of a list in the email API: newest first, with `limit` and `after` or `before`. */
export async function resendList<Item>(
  { limit = '20', after, before }: ListQuery,
  read: (window: ListWindow) => Promise<Item[]>,
): Promise<ResendList<Item>> {
  const size = typeof limit === 'string' || typeof limit === 'number' ? Number(limit) : NaN;
  if (!Number.isInteger(size) || size < 1 || size > 100) {
    throw invalid('limit', 'limit must be a whole number from 1 to 100');
  }
  const backwards = before !== undefined;
  if (backwards && after !== undefined) throw invalid('before', 'Give after or before, not both');
  const cursor = before ?? after ?? LAST_ID;
  if (!isId(cursor)) {
    const field = backwards ? 'before' : 'after';
    throw invalid(field, `${field} must be the id of an item in the list`);
  }

  const rows = await read({
    operator: backwards ? '>' : '<',
    cursor,
    order: backwards ? 'ASC' : 'DESC',
    take: size + 1,
  });
  const data = rows.slice(0, size);
  return { object: 'list', has_more: rows.length > size, data: backwards ? data.reverse() : data };
}
