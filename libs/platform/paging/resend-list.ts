import { invalid } from '#platform/errors';
import { isId } from '#platform/ids';
import { readPage, type WindowReader } from './keyset.js';

export interface ListQuery {
  limit?: unknown;
  after?: unknown;
  before?: unknown;
}

const PARAMETERS = ['limit', 'after', 'before'];

export interface ResendList<Item> {
  object: 'list';
  has_more: boolean;
  data: Item[];
}

/** Resend gives these lists whole unless asked for a page, and its .NET client cannot ask. */
export const WHOLE_LIST = 1000;

/**
 * A page in Resend's format, newest first. `limit` and `after` or `before` are checked here. A list
 * takes its own filters out of the query first: any other is refused, as it would filter nothing.
 */
export async function resendList<Item extends { id: string }>(
  query: ListQuery,
  read: WindowReader<Item>,
  defaultSize = 20,
): Promise<ResendList<Item>> {
  // Typed clients send an empty value for a parameter that is not set.
  const given = Object.entries(query).filter(([, value]) => value !== '');
  const [unknown] = Object.keys(query).filter((name) => !PARAMETERS.includes(name));
  if (unknown !== undefined) throw invalid(unknown, `${unknown} is not a known query parameter`);
  const { limit, after, before }: ListQuery = Object.fromEntries(given);

  const size = limit === undefined ? defaultSize : sizeOf(limit);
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

function sizeOf(limit: unknown): number {
  const size = typeof limit === 'string' || typeof limit === 'number' ? Number(limit) : NaN;
  if (Number.isInteger(size) && size >= 1 && size <= 100) return size;
  throw invalid('limit', 'limit must be a whole number from 1 to 100');
}
