import { setTimeout as sleep } from 'node:timers/promises';
import type { Child } from './child.js';

interface Service {
  readonly name: string;
  readonly child?: Child;
  start(): Promise<unknown>;
  stop(): Promise<void>;
}

const MIN_RESTART_DELAY_MS = 250;
const MAX_RESTART_DELAY_MS = 10_000;

/** Keeps services running, and stops them in the reverse order of their starting. */
export class Supervisor {
  private readonly stages: Service[][] = [];
  private stopping = false;

  /** Starts these together. A failure at this first start is the caller's to report. */
  async start(...services: Service[]): Promise<void> {
    if (this.stopping) throw new Error('Stopped while starting');
    this.stages.unshift(services);
    await Promise.all(services.map((service) => service.start()));
    for (const service of services) void this.keepRunning(service);
  }

  async stop(): Promise<void> {
    this.stopping = true;
    for (const stage of this.stages) await Promise.all(stage.map((service) => service.stop()));
  }

  private async keepRunning(service: Service): Promise<void> {
    let delayMs = MIN_RESTART_DELAY_MS;
    for (;;) {
      const startedAt = Date.now();
      const ended = await service.child?.ended;
      const ranForLong = Date.now() - startedAt > MAX_RESTART_DELAY_MS;
      delayMs = ranForLong ? MIN_RESTART_DELAY_MS : Math.min(delayMs * 2, MAX_RESTART_DELAY_MS);
      await sleep(delayMs);
      if (this.stopping) return;
      console.error(`sendonce: ${service.name} stopped (${String(ended)}); starting it again`);
      await service.start().catch((error: unknown) => {
        if (!this.stopping) console.error(`sendonce: ${(error as Error).message}`);
      });
    }
  }
}
