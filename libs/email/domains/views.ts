import { ApiProperty } from '@nestjs/swagger';
import { Kind, referenceTo, Text, TextOrNull, Uuid } from '#platform/api-schema';
import type { NewEvent } from '#webhooks';
import type { Domain, DomainStatus } from './domain.entity.js';
import { dkimRecordName } from './names.js';

const Status = () => ApiProperty({ enum: ['not_started', 'pending', 'verified', 'failed'] });

export class DomainReference extends referenceTo('domain') {}

export class DeletedDomain extends DomainReference {
  @ApiProperty() deleted!: boolean;
}

export class DomainVerification extends DomainReference {
  @Status() status!: DomainStatus;
}

class Capabilities {
  @Text('enabled') sending!: string;
  @Text('disabled') receiving!: string;
}

export class DomainSummary {
  @Uuid() id!: string;
  @Text('example.com') name!: string;
  @Status() status!: DomainStatus;
  @Text('us-east-1') region!: string;
  @ApiProperty() created_at!: Date;
  @ApiProperty() capabilities!: Capabilities;
  @ApiProperty({ example: false }) open_tracking!: boolean;
  @ApiProperty({ example: false }) click_tracking!: boolean;
}

class DnsRecord {
  @Text('DKIM') record!: string;
  @Text('TXT') type!: string;
  @Text('sendonce-1a2b3c4d._domainkey') name!: string;
  @Text('sendonce-1a2b3c4d._domainkey.example.com') fqdn!: string;
  @Text('v=DKIM1; k=rsa; p=MIIB…') value!: string;
  @Text('Auto') ttl!: string;
  @Status() status!: DomainStatus;
  @TextOrNull('Why the last check did not verify it') detail!: string | null;
}

/** What a webhook event says of a domain. */
class DomainDetails extends DomainSummary {
  @ApiProperty({ type: [DnsRecord] }) records!: DnsRecord[];
}

export class DomainView extends DomainDetails {
  @Kind('domain') object!: 'domain';
}

export const summaryOf = ({ id, name, status, region, createdAt }: Domain): DomainSummary => ({
  id,
  name,
  status,
  region,
  created_at: createdAt,
  capabilities: { sending: 'enabled', receiving: 'disabled' },
  open_tracking: false,
  click_tracking: false,
});

function detailsOf(domain: Domain): DomainDetails {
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

export const viewOf = (domain: Domain): DomainView => ({ object: 'domain', ...detailsOf(domain) });

export const eventOf = (type: NewEvent['type'], domain: Domain): NewEvent => ({
  accountId: domain.accountId,
  type,
  data: detailsOf(domain),
});
