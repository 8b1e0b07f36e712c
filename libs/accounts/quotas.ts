import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Grouper } from '#platform/concurrency';
import { Database, violates } from '#platform/database';
import { Refusal } from '#platform/errors';
import { readQuotaUse, readQuotaUseOfAll, type QuotaUse, type Use } from './sql/read-quota-use.js';

type Kind = keyof QuotaUse;

const CONSTRAINTS: Record<Kind, string> = {
  emails: 'within_quota',
  letters: 'within_letter_quota',
};

const until = (time: number) => ({ retryAfterSeconds: Math.ceil((time - Date.now()) / 1000) });

function quotaExceeded(kind: Kind, { used, quota }: Use): Refusal {
  const now = new Date();
  if (kind === 'emails') {
    const message = "This would exceed the account's daily email quota";
    return new Refusal(429, 'daily_quota_exceeded', message, until(now.setUTCHours(24, 0, 0, 0)));
  }
  const left = quota === null ? '' : `: ${Math.max(0, quota - used)} of ${quota} are left`;
  const message = `This would exceed the account's monthly letter quota${left}`;
  const nextMonth = Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1);
  return new Refusal(429, 'letter_quota_exceeded', message, until(nextMonth));
}

@Injectable()
export class Quotas {
  private readonly recentlyRefused = new LRUCache<string, true>({ max: 10_000, ttl: 60_000 });
  /** Thousands of refused requests share one read, or they would fill the pool's line. */
  private readonly reads = new Grouper(async (accountIds: string[]) => {
    const uses = new Map<string, QuotaUse>();
    for (const id of new Set(accountIds)) uses.set(id, await this.use(id));
    return accountIds.map((id) => uses.get(id) as QuotaUse);
  });

  constructor(private readonly db: Database) {}

  use(accountId: string): Promise<QuotaUse> {
    return readQuotaUse(this.db, accountId);
  }

  /** By account id. */
  async useOfAll(): Promise<Map<string, QuotaUse>> {
    return new Map((await readQuotaUseOfAll(this.db)).map(({ id, ...use }) => [id, use]));
  }

  /**
   * Runs a commit that charges `atLeast` emails or letters. A refused charge splits the group it was
   * in, so an account that has just been refused is checked by a read first.
   */
  async charging<T>(
    kind: Kind,
    accountId: string,
    atLeast: number,
    commit: () => Promise<T>,
  ): Promise<T> {
    if (this.recentlyRefused.has(accountId)) {
      const use = (await this.reads.add(accountId))[kind];
      if (atLeast > Math.max(0, (use.quota ?? Infinity) - use.used)) throw quotaExceeded(kind, use);
    }
    try {
      return await commit();
    } catch (error) {
      if (!violates(error, CONSTRAINTS[kind])) throw error;
      this.recentlyRefused.set(accountId, true);
      throw quotaExceeded(kind, (await this.reads.add(accountId))[kind]);
    }
  }
}
