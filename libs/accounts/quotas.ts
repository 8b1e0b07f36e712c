import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Database, violates } from '#platform/database';
import { Refusal } from '#platform/errors';
import { UTC_TODAY } from './sql/charge-quota.js';

const DAY_SECONDS = 86_400;

const quotaExceeded = () =>
  new Refusal(429, 'daily_quota_exceeded', "This would exceed the account's daily email quota", {
    retryAfterSeconds: DAY_SECONDS - (Math.floor(Date.now() / 1000) % DAY_SECONDS),
  });

@Injectable()
export class Quotas {
  private readonly recentlyRefused = new LRUCache<string, true>({ max: 10_000, ttl: 60_000 });

  constructor(private readonly db: Database) {}

  /**
   * Runs a commit that includes `chargeQuotaFor`. A refused charge splits the group it was in, so an
   * account that has just been refused is checked by a read first.
   */
  async charging<T>(accountId: string, emails: number, commit: () => Promise<T>): Promise<T> {
    if (this.recentlyRefused.has(accountId) && (await this.wouldExceed(accountId, emails))) {
      throw quotaExceeded();
    }
    try {
      return await commit();
    } catch (error) {
      if (!violates(error, 'within_quota')) throw error;
      this.recentlyRefused.set(accountId, true);
      throw quotaExceeded();
    }
  }

  private async wouldExceed(accountId: string, emails: number): Promise<boolean> {
    const over = await this.db.query(
      `SELECT 1 FROM accounts LEFT JOIN quota_usage ON account_id = id AND day = ${UTC_TODAY}
       WHERE id = $1 AND coalesce(used, 0) + $2 > daily_quota`,
      [accountId, emails],
    );
    return over.length > 0;
  }
}
