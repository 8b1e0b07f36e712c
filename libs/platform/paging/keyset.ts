import {
  LessThan,
  MoreThan,
  type FindManyOptions,
  type FindOptionsSelect,
  type FindOptionsWhere,
  type Repository,
} from 'typeorm';
import { MAX, NIL } from 'uuid';
import { MB } from '#platform/units';

/** A recipient or an email's addresses can be 100 kB, so a page is read in parts, and ends early once it is large. */
const READ_AT_ONCE = 50;
const FULL_PAGE_LENGTH = 4 * MB;

/** Ids sort by time, so `ASC` is oldest first and `DESC` is newest first. */
export type Order = 'ASC' | 'DESC';

/** Rows with `id <operator> cursor`, by id in this order, at most `take` of them. */
export interface ListWindow {
  operator: '<' | '>';
  cursor: string;
  order: Order;
  take: number;
}

export type WindowReader<Item> = (window: ListWindow) => Promise<Item[]>;

/**
 * Up to `limit` items that follow the id `cursor`. Unlike an offset, an id costs the same on every
 * page, and rows that are added or deleted meanwhile make no other row repeat or go missing.
 */
export async function readPage<Item extends { id: string }>(
  read: WindowReader<Item>,
  { order, cursor, limit }: { order: Order; cursor?: string; limit: number },
): Promise<{ items: Item[]; hasMore: boolean }> {
  const [operator, start] = order === 'ASC' ? (['>', NIL] as const) : (['<', MAX] as const);
  const items: Item[] = [];
  for (let length = 0; ;) {
    const wanted = Math.min(limit - items.length, READ_AT_ONCE);
    const from = (items.at(-1)?.id ?? cursor)?.toLowerCase() ?? start;
    // The one extra row shows whether there is more.
    const rows = await read({ operator, cursor: from, order, take: wanted + 1 });
    const part = rows.slice(0, wanted);
    items.push(...part);
    if (rows.length <= wanted) return { items, hasMore: false };
    if (items.length === limit || (length += JSON.stringify(part).length) >= FULL_PAGE_LENGTH)
      return { items, hasMore: true };
  }
}

/** The entities in a window that match `where`. */
export function findInWindow<Entity extends { id: string }>(
  repository: Repository<Entity>,
  where: FindOptionsWhere<Entity>,
  { operator, cursor, order, take }: ListWindow,
  select?: FindOptionsSelect<Entity>,
): Promise<Entity[]> {
  const id = operator === '<' ? LessThan(cursor) : MoreThan(cursor);
  const options = { select, where: { ...where, id }, order: { id: order }, take };
  return repository.find(options as FindManyOptions<Entity>);
}

/** Reads the entities that match `where`, each as `view` shows it. */
export const entityReader =
  <Entity extends { id: string }, Item>(
    repository: Repository<Entity>,
    where: FindOptionsWhere<Entity>,
    view: (entity: Entity) => Item,
    select?: FindOptionsSelect<Entity>,
  ): WindowReader<Item> =>
  async (window) =>
    (await findInWindow(repository, where, window, select)).map(view);
