import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { deleteLongExpiredKeys } from '#idempotency';
import { Loop } from '#platform/concurrency';
import { Database } from '#platform/database';

const KEYS_PER_PASS = 2000;

@Injectable()
export class KeyExpiry implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop(
    'Removing expired keys',
    60_000,
    async () => (await deleteLongExpiredKeys(this.db, KEYS_PER_PASS)) === KEYS_PER_PASS,
  );

  constructor(private readonly db: Database) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }
}
