import type { FindOneOptions, FindOptionsWhere, Repository } from 'typeorm';
import { notFound } from '#platform/errors';
import { isId } from '#platform/ids';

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
