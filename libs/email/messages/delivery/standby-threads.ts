import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { HAS_SEVERAL_ACCOUNTS } from '#accounts';
import { keepThreadsReady } from '#email/mime';
import { Loop } from '#platform/concurrency';
import { Database } from '#platform/database';

/** Well within a thread's idle time. */
const EVERY_MS = 20_000;

const IS_SHARED = `SELECT WHERE ${HAS_SEVERAL_ACCOUNTS}`;

/** While another account keeps the cores busy, a long email would wait seconds for a thread to start. */
@Injectable()
export class StandbyThreads implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('Keeping threads ready', EVERY_MS, () => this.runOnce());

  constructor(private readonly db: Database) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  private async runOnce(): Promise<void> {
    if ((await this.db.query(IS_SHARED)).length > 0) await keepThreadsReady();
  }
}
