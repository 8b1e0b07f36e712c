import {
  LessThan,
  MoreThan,
  type FindManyOptions,
  type FindOptionsWhere,
  type Repository,
} from 'typeorm';
import { resendList, type ListQuery } from './resend-list.js';

/** A `resendList` of the entities that match `where`. */
export function listEntities<Entity extends { id: string }, Item>(
  repository: Repository<Entity>,
  where: FindOptionsWhere<Entity>,
  query: ListQuery,
  view: (entity: Entity) => Item,
) {
  return resendList(query, async ({ operator, cursor, order, take }) => {
    const id = operator === '<' ? LessThan(cursor) : MoreThan(cursor);
    const options = { where: { ...where, id }, order: { id: order }, take };
    return (await repository.find(options as FindManyOptions<Entity>)).map(view);
  });
}
