import { IsOptional, IsUUID, Matches } from 'class-validator';
import { validated } from '#platform/validation';
import { readPage, type ListWindow, type Order } from './keyset.js';

const DEFAULT_LIMIT = 100;

export class PageQuery {
  /** Read by @nestjs/swagger. Its decorators would make every command load it, which is slow. */
  static _OPENAPI_METADATA_FACTORY = () => ({
    limit: { required: false, type: 'integer', minimum: 1, maximum: 1000, default: DEFAULT_LIMIT },
    cursor: { required: false, type: String, description: 'The `nextCursor` of the page before' },
  });

  @IsOptional()
  @Matches(/^([1-9]\d{0,2}|1000)$/, { message: 'limit must be a whole number from 1 to 1000' })
  limit?: string;

  @IsOptional()
  @IsUUID('loose', { message: 'cursor must be the nextCursor of an earlier page' })
  cursor?: string;
}

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

/**
 * A page in the paper API's format, newest first unless `order` says otherwise. The query string is
 * checked here, before `read` runs. Give `Query` if it has filters besides `limit` and `cursor`.
 */
export async function pageOf<Item extends { id: string }, Query extends PageQuery = PageQuery>(
  input: unknown,
  read: (window: ListWindow, query: Query) => Promise<Item[]>,
  options: { order?: Order; Query?: new () => Query } = {},
): Promise<Page<Item>> {
  const query = validated(options.Query ?? PageQuery, input) as Query;
  const limit = Number(query.limit ?? DEFAULT_LIMIT);
  const { items, hasMore } = await readPage((window) => read(window, query), {
    order: options.order ?? 'DESC',
    cursor: query.cursor,
    limit,
  });
  return { data: items, nextCursor: (hasMore && items.at(-1)?.id) || null };
}
