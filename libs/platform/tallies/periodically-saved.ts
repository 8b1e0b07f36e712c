import type { BeforeApplicationShutdown, OnModuleInit } from '@nestjs/common';
import { Loop } from '#platform/concurrency';

/**
 * Counts kept in memory and written twice a second, so that counting costs a request nothing. A crash
 * can lose the last moment's counts, so they inform operators and never decide anything.
 */
export abstract class PeriodicallySaved<Count> implements OnModuleInit, BeforeApplicationShutdown {
  protected unsaved = new Map<string, Count>();
  private readonly loop = new Loop('Saving counts', 500, () => this.runOnce());

  protected abstract save(counts: Map<string, Count>): Promise<unknown>;

  onModuleInit(): void {
    this.loop.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.loop.stop();
    await this.runOnce().catch(() => undefined);
  }

  private async runOnce(): Promise<void> {
    const counts = this.unsaved;
    if (counts.size === 0) return;
    this.unsaved = new Map();
    await this.save(counts);
  }
}
