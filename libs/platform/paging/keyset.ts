import {
  LessThan,
  MoreThan,
  type FindManyOptions,
  type FindOptionsSelect,
  type FindOptionsWhere,
  type Repository,
} from 'typeorm';
import { MAX, NIL } from 'uuid';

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
export async function readPage<Item>(
  read: WindowReader<Item>,
  { order, cursor, limit }: { order: Order; cursor?: string; limit: number },
): Promise<{ items: Item[]; hasMore: boolean }> {
  const [operator, start] = order === 'ASC' ? (['>', NIL] as const) : (['<', MAX] as const);
  // The one extra row shows whether there is another page.
  const window = { operator, cursor: cursor?.toLowerCase() ?? start, order, take: limit + 1 };
  const rows = await read(window);
  return { items: rows.slice(0, limit), hasMore: rows.length > limit };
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
