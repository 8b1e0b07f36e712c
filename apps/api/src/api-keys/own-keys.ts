import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { ApiKey, ApiKeys } from '#accounts';
import { Domains } from '#email/domains';
import { Database } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { listEntities, type ListQuery } from '#platform/paging';
import type { CreateApiKeyDto } from './api-key.dto.js';

const view = ({ id, name, permission, domainId, createdAt, lastUsedAt }: ApiKey) => ({
  id,
  name,
  permission,
  domain_id: domainId,
  created_at: createdAt,
  last_used_at: lastUsedAt,
});

/** What an account may do with its own keys. It is here because `#accounts` knows nothing of domains. */
@Injectable()
export class OwnKeys {
  constructor(
    private readonly db: Database,
    private readonly keys: ApiKeys,
    private readonly domains: Domains,
  ) {}

  async create(accountId: string, { name, permission, domain_id: domainId }: CreateApiKeyDto) {
    if (typeof domainId === 'string') {
      if (permission !== 'sending_access') {
        throw invalid('domain_id', 'domain_id needs the permission sending_access');
      }
      await this.domains.find(accountId, domainId);
    }
    const key = await this.keys.create(accountId, {
      name,
      permission: permission ?? undefined,
      domainId,
    });
    return { object: 'api_key', ...key };
  }

  list(accountId: string, query: ListQuery) {
    return listEntities(
      this.db.repository(ApiKey),
      { accountId, revokedAt: IsNull() },
      query,
      view,
    );
  }

  async rename(accountId: string, id: string, name: string) {
    const { affected } = await this.db
      .repository(ApiKey)
      .update({ id, accountId, revokedAt: IsNull() }, { name });
    if (!affected) throw notFound('API key');
    return { object: 'api_key', id };
  }

  async revoke(accountId: string, id: string) {
    await this.keys.revoke(id, accountId);
    return { object: 'api_key', id, deleted: true };
  }
}
