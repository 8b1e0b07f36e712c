import {
  LessThan,
  MoreThan,
  type FindManyOptions,
  type FindOptionsSelect,
  type FindOptionsWhere,
  type Repository,
} from 'typeorm';
import { MAX, NIL } from 'uuid';
import { currentLane, runInTurn } from '#platform/concurrency';
import { KB, MB } from '#platform/units';

/** A recipient or an email's addresses can be 100 kB, so a page is read in parts, and ends early once it is large. */
const FULL_PAGE_LENGTH = 4 * MB;
/** A part is in memory whole, so parts are short until the items prove to be small. */
const SHORT_PART = 10;
const LONG_PART = 50;
const SMALL_ITEM_LENGTH = 20 * KB;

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
  const lane = currentLane() ?? 'pages';
  const items: Item[] = [];
  for (let length = 0; ;) {
    const areSmall = length < items.length * SMALL_ITEM_LENGTH;
    const wanted = Math.min(limit - items.length, areSmall ? LONG_PART : SHORT_PART);
    const from = (items.at(-1)?.id ?? cursor)?.toLowerCase() ?? start;
    // The one extra row shows whether there is more.
    const rows = await read({ operator, cursor: from, order, take: wanted + 1 });
    let taken = 0;
    for (const item of rows.slice(0, wanted)) {
      if (length >= FULL_PAGE_LENGTH) break;
      length += await runInTurn(lane, () => JSON.stringify(item).length);
      items.push(item);
      taken++;
    }
    const hasMore = rows.length > taken;
    if (!hasMore || items.length === limit || length >= FULL_PAGE_LENGTH) return { items, hasMore };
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
