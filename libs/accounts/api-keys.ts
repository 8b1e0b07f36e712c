import { hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';
import { isId, newId } from '#platform/ids';
import { ApiKey, type Permission } from './api-key.entity.js';

/** Resend's CLI refuses a key with any other prefix. */
export const newToken = () => `re_${randomBytes(24).toString('base64url')}`;

/** A token is 192 random bits, so a slow or salted hash would add nothing. */
export const hashToken = (token: string) => hash('sha256', token, 'hex');

export interface NewApiKey {
  name?: string;
  permission?: Permission;
  domainId?: string | null;
}

@Injectable()
export class ApiKeys {
  constructor(private readonly db: Database) {}

  private get keys() {
    return this.db.repository(ApiKey);
  }

  /** The only time that the token can be seen. */
  async create(accountId: string, options: NewApiKey = {}): Promise<{ id: string; token: string }> {
    const { name = 'default', permission = 'full_access', domainId = null } = options;
    const id = newId();
    const token = newToken();
    await this.keys.insert({
      id,
      accountId,
      name,
      permission,
      domainId,
      tokenHash: hashToken(token),
    });
    return { id, token };
  }

  /** The keys that still work, of one account or of all. */
  list(accountId?: string): Promise<ApiKey[]> {
    return this.keys.find({
      where: { revokedAt: IsNull(), ...(accountId && { accountId }) },
      order: { id: 'ASC' },
    });
  }

  async rename(id: string, accountId: string, name: string): Promise<void> {
    const { affected } = await this.keys.update({ id, accountId, revokedAt: IsNull() }, { name });
    if (!affected) throw notFound('API key');
  }

  async revoke(id: string, accountId?: string): Promise<void> {
    if (!isId(id)) throw notFound('API key');
    const { affected } = await this.keys.update(
      { id, revokedAt: IsNull(), ...(accountId && { accountId }) },
      { revokedAt: () => 'now()' },
    );
    if (!affected) throw notFound('API key');
  }
}
