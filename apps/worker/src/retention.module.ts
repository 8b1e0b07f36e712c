import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Loop } from '#platform/concurrency';
import { Retention } from '#privacy';

@Module({ providers: [Retention] })
export class RetentionModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('Removing old content', 60_000, () => this.retention.runOnce());

  constructor(private readonly retention: Retention) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }
}
