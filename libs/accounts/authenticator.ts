import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Grouper } from '#platform/concurrency';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { testAccountOf } from '#platform/ids';
import { hashToken } from './api-keys.js';
import { findCallers, type Caller } from './sql/find-callers.js';

/** How long a revoked key or a changed account can go unnoticed by a process. */
const CACHE_MS = 1000;

@Injectable()
export class Authenticator {
  private readonly recent = new LRUCache<string, Caller>({
    max: 10_000,
    ttl: CACHE_MS,
    ttlAutopurge: true,
  });
  /** Kept apart, so that wrong keys cannot push out right ones. */
  private readonly wrong = new LRUCache<string, true>({ max: 100, ttl: CACHE_MS });
  // Grouped, so that a flood of wrong keys takes one database connection.
  private readonly lookups = new Grouper((hashes: string[]) =>
    findCallers(this.db.prepared, hashes),
  );

  constructor(
    private readonly db: Database,
    private readonly settings: Settings,
  ) {}

  /** The caller, if this process has checked the key within the last moment. */
  known(token: string): Caller | undefined {
    return this.recent.get(token);
  }

  isKnownWrong(token: string): boolean {
    return this.wrong.has(token);
  }

  async authenticate(token: string): Promise<Caller | undefined> {
    const known = this.known(token);
    if (known || this.isKnownWrong(token)) return known;
    const holder = await this.lookups.add(hashToken(token));
    if (!holder) {
      this.wrong.set(token, true);
      return undefined;
    }
    const { account } = holder;
    const emailAccount = this.settings.captureDir
      ? { ...account, id: testAccountOf(account.id) }
      : account;
    const caller = { ...holder, emailAccount };
    this.recent.set(token, caller);
    return caller;
  }
}
