import type { Transaction } from '#platform/database';
import { isId, newId } from '#platform/ids';
import { newDkimKey } from './dkim.js';
import { Domain } from './domain.entity.js';
import { assertMayAdd, DEFAULT_REGION } from './domains.js';
import { readDomainName } from './names.js';
import { viewOf } from './views.js';

interface AdoptedDomain {
  id: string;
  name: string;
  region: string | undefined;
  createdAt: Date;
}

/**
 * Adds a domain from another service, and gives its id: the one it has there, if that is free. It is
 * unverified, and so changes nothing for anyone's mail.
 */
export async function adoptDomain(
  { manager }: Transaction,
  accountId: string,
  adopted: AdoptedDomain,
): Promise<string> {
  const domains = manager.getRepository(Domain);
  const name = readDomainName(adopted.name);
  await assertMayAdd(domains, accountId, name);
  const isIdFree = isId(adopted.id) && !(await domains.existsBy({ id: adopted.id }));
  const id = isIdFree ? adopted.id.toLowerCase() : newId();
  const { region = DEFAULT_REGION, createdAt } = adopted;
  const key = await newDkimKey();
  await domains.insert({ id, accountId, name, region, createdAt, status: 'not_started', ...key });
  return id;
}

export async function findDomainId({ manager }: Transaction, accountId: string, name: string) {
  return (await manager.findOneBy(Domain, { accountId, name: readDomainName(name) }))?.id;
}

export async function findAdoptedDomain({ manager }: Transaction, accountId: string, id: string) {
  const domain = await manager.findOneBy(Domain, { id, accountId });
  return domain ? viewOf(domain) : undefined;
}
