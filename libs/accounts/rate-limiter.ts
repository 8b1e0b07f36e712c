import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Grouper } from '#platform/concurrency';
import { Database } from '#platform/database';
import { Refusal } from '#platform/errors';
import type { Caller } from './sql/find-callers.js';
import { takeRateTokens } from './sql/take-rate-tokens.js';

/** Buckets live in Postgres, so a limit holds across API processes with Redis up or down. */
@Injectable()
export class RateLimiter {
  private readonly takers = new LRUCache<string, Grouper<number, boolean>>({
    max: 10_000,
    memoMethod: (accountId) =>
      new Grouper(async (limits) => {
        const granted = await takeRateTokens(
          this.db,
          accountId,
          Math.min(...limits),
          limits.length,
        );
        return limits.map((_, position) => position < granted);
      }),
  });

  constructor(private readonly db: Database) {}

  async admit({ id, rateLimit }: Caller['account']): Promise<void> {
    if (rateLimit === null || (await this.takers.memo(id).add(rateLimit))) return;
    throw new Refusal(
      429,
      'rate_limit_exceeded',
      `Too many requests: this account may make ${rateLimit} a second`,
      {
        retryAfterSeconds: 1,
      },
    );
  }
}
