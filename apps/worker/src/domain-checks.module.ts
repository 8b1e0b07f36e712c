import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DomainsModule, Verifier } from '#email/domains';
import { Loop } from '#platform/concurrency';

@Module({ imports: [DomainsModule] })
export class DomainChecksModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('Checking pending domains', 2000, () =>
    this.verifier.checkDue(),
  );

  constructor(private readonly verifier: Verifier) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }
}
