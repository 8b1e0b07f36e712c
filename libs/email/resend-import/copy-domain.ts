import { adoptDomain, findAdoptedDomain, findDomainId } from '#email/domains';
import { isRecord } from '#platform/validation';
import { copyItem, dateOf, type ImportContext } from './copy-item.js';
import type { ResendItem } from './resend-api.js';

export async function copyDomain(context: ImportContext, name: string, source: ResendItem) {
  const { db, accountId, report } = context;
  const { id, capabilities } = source;
  const region = typeof source.region === 'string' ? source.region : undefined;
  const createdAt = dateOf(source.created_at);
  const copy = await copyItem(context, {
    kind: 'domains',
    name,
    source,
    findExisting: (tx) => findDomainId(tx, accountId, name),
    create: (tx) => adoptDomain(tx, accountId, { id, name, region, createdAt }),
    // A domain has nothing that can be changed.
    update: () => Promise.resolve(),
    read: async (tx, id) => (await findAdoptedDomain(tx, accountId, id))?.name,
  });
  const domain = copy && (await db.transaction((tx) => findAdoptedDomain(tx, accountId, copy.id)));
  if (!domain) return;

  for (const { type, fqdn, value, status } of domain.records) {
    if (status !== 'verified') report.dns.push({ domainId: domain.id, type, name: fqdn, value });
  }
  const lacking = [
    source.open_tracking === true && 'open tracking',
    source.click_tracking === true && 'click tracking',
    isRecord(capabilities) && capabilities.receiving === 'enabled' && 'receiving',
  ].filter(Boolean);
  if (lacking.length > 0) report.check('domains', name, `Not supported: ${lacking.join(', ')}.`);
  if (isRecord(capabilities) && capabilities.sending === 'disabled') {
    report.check('domains', name, 'Sending from it is disabled at Resend, and is not here.');
  }
}
