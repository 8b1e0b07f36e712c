import {
  LessThan,
  MoreThan,
  type FindManyOptions,
  type FindOneOptions,
  type FindOptionsWhere,
  type Repository,
} from 'typeorm';
import { notFound } from '#platform/errors';
import { isId } from '#platform/ids';
import { pageOf, type PageQuery } from '#platform/paging';

interface Owned {
  id: string;
  accountId: string;
}

/** Another account's id is as unknown as one that never was. */
export async function findOwned<Entity extends Owned>(
  repository: Repository<Entity>,
  what: string,
  where: Owned & Partial<Entity>,
  lock?: FindOneOptions['lock'],
): Promise<Entity> {
  const found =
    isId(where.id) &&
    (await repository.findOne({ where: where as FindOptionsWhere<Entity>, lock }));
  if (!found) throw notFound(what);
  return found;
}

export function pageOwned<Entity extends Owned>(
  repository: Repository<Entity>,
  where: Pick<Owned, 'accountId'> & Partial<Entity>,
  query: PageQuery,
  order: 'ASC' | 'DESC',
) {
  const past = order === 'ASC' ? MoreThan : LessThan;
  return pageOf(query, ({ cursor, take }) => {
    const options = {
      where: cursor ? { ...where, id: past(cursor) } : where,
      order: { id: order },
      take,
    };
    return repository.find(options as FindManyOptions<Entity>);
  });
}
