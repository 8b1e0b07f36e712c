import { Injectable } from '@nestjs/common';
import { apiKeyReader, ApiKeys } from '#accounts';
import { Domains } from '#email/domains';
import { Database } from '#platform/database';
import { invalid } from '#platform/errors';
import { resendList, type ListQuery, type ResendList, WHOLE_LIST } from '#platform/paging';
import { validated } from '#platform/validation';
import { CreateApiKeyDto, RenameApiKeyDto } from './api-key.dto.js';
import {
  summaryOf,
  type ApiKeyReference,
  type ApiKeySummary,
  type CreatedApiKey,
  type DeletedApiKey,
} from './views.js';

/** An account's own keys. A key can be bound to a domain, which `#accounts` knows nothing of. */
@Injectable()
export class AccountKeys {
  constructor(
    private readonly db: Database,
    private readonly keys: ApiKeys,
    private readonly domains: Domains,
  ) {}

  async create(accountId: string, body: unknown): Promise<CreatedApiKey> {
    const { name, permission, mode, domain_id: domainId } = validated(CreateApiKeyDto, body ?? {});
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
      mode: mode ?? undefined,
    });
    return { object: 'api_key', ...key };
  }

  list(accountId: string, query: ListQuery): Promise<ResendList<ApiKeySummary>> {
    return resendList(query, apiKeyReader(this.db, accountId, summaryOf), WHOLE_LIST);
  }

  async rename(accountId: string, id: string, body: unknown): Promise<ApiKeyReference> {
    await this.keys.rename(id, accountId, validated(RenameApiKeyDto, body ?? {}).name);
    return { object: 'api_key', id };
  }

  async revoke(accountId: string, id: string): Promise<DeletedApiKey> {
    await this.keys.revoke(id, accountId);
    return { object: 'api_key', id, deleted: true };
  }
}
