import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { fastify } from 'fastify';
import { Settings } from '#config';
import { Health } from '#operations';

/** The worker's only port, opened when WORKER_PORT is set. */
@Injectable()
export class StatusServer implements OnModuleInit, OnApplicationShutdown {
  url?: string;
  private readonly server = fastify();

  constructor(
    private readonly settings: Settings,
    health: Health,
  ) {
    this.server.get('/health', async (_, reply) => {
      const report = await health.check();
      return reply.status(report.status === 'ok' ? 200 : 503).send(report);
    });
  }

  async onModuleInit(): Promise<void> {
    const { host, workerPort: port } = this.settings;
    if (port !== undefined) this.url = await this.server.listen({ host, port });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.server.close();
  }
}
