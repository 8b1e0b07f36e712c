import type { NewEvent } from '#webhooks';
import type { Domain } from './domain.entity.js';
import { dkimRecordName } from './names.js';

export const summaryOf = ({ id, name, status, region, createdAt }: Domain) => ({
  id,
  name,
  status,
  region,
  created_at: createdAt,
  capabilities: { sending: 'enabled', receiving: 'disabled' },
  open_tracking: false,
  click_tracking: false,
});

export function viewOf(domain: Domain) {
  const { inZone, full } = dkimRecordName(domain);
  const dkim = {
    record: 'DKIM',
    type: 'TXT',
    name: inZone,
    fqdn: full,
    value: `v=DKIM1; k=rsa; p=${domain.publicKey}`,
    ttl: 'Auto',
    status: domain.status,
    detail: domain.detail,
  };
  return { ...summaryOf(domain), records: [dkim] };
}

export const eventOf = (type: NewEvent['type'], domain: Domain): NewEvent => ({
  accountId: domain.accountId,
  type,
  data: viewOf(domain),
});
