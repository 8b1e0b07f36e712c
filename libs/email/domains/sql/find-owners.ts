import type { Sql } from '#platform/database';
import { nameAndParents } from '../names.js';

export interface Owner {
  id: string;
  accountId: string;
  name: string;
}

/** For each name, the verified domain that is it or its nearest parent. */
export async function findOwners(sql: Sql, names: string[]): Promise<(Owner | undefined)[]> {
  const lineages = names.map(nameAndParents);
  const verified = await sql.query<Owner>(
    `SELECT id, account_id AS "accountId", name FROM domains WHERE name = ANY ($1) AND status = 'verified'`,
    [lineages.flat()],
  );
  const byName = new Map(verified.map((owner) => [owner.name, owner]));
  return lineages.map((lineage) => lineage.map((name) => byName.get(name)).find(Boolean));
}
