import { IsString, Length } from 'class-validator';
import type { Sql } from '#platform/database';
import { validated } from '#platform/validation';
import { listKeyUses } from './sql/list-key-uses.js';

class KeyQuery {
  @IsString()
  @Length(1, 256)
  key!: string;
}

/** Tells a client on which routes its key has succeeded. */
export const findKeyUses = (sql: Sql, accountId: string, query: unknown) =>
  listKeyUses(sql, accountId, validated(KeyQuery, query).key.trim());
