import { invalid } from '#platform/errors';
import { isId } from '#platform/ids';
import { readPage, type WindowReader } from './keyset.js';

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

/** A page in Resend's format, newest first. `limit` and `after` or `before` are checked here. */
export async function resendList<Item>(
  { limit = '20', after, before }: ListQuery,
  read: WindowReader<Item>,
): Promise<ResendList<Item>> {
  const size = typeof limit === 'string' || typeof limit === 'number' ? Number(limit) : NaN;
  if (!Number.isInteger(size) || size < 1 || size > 100) {
    throw invalid('limit', 'limit must be a whole number from 1 to 100');
  }
  const backwards = before !== undefined;
  if (backwards && after !== undefined) throw invalid('before', 'Give after or before, not both');
  const cursor = before ?? after;
  if (cursor !== undefined && !isId(cursor)) {
    const field = backwards ? 'before' : 'after';
    throw invalid(field, `${field} must be the id of an item in the list`);
  }

  const order = backwards ? 'ASC' : 'DESC';
  const { items, hasMore } = await readPage(read, { order, cursor, limit: size });
  return { object: 'list', has_more: hasMore, data: backwards ? items.reverse() : items };
}
