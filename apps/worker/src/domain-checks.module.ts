import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Loop } from '#common';
import { DomainsModule, Verifier } from '#domains';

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
