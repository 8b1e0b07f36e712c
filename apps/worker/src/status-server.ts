import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { fastify } from 'fastify';
import { AdminPassword, BASIC_CHALLENGE } from '#accounts';
import { Health, Metrics } from '#monitoring';
import { Settings } from '#platform/config';
import { Refusal } from '#platform/errors';

/** The worker's only port, opened when WORKER_PORT is set. */
@Injectable()
export class StatusServer implements OnModuleInit, OnApplicationShutdown {
  url?: string;
  private readonly server = fastify();

  constructor(
    private readonly settings: Settings,
    health: Health,
    metrics: Metrics,
    password: AdminPassword,
  ) {
    this.server.get('/health', async (_, reply) => {
      const report = await health.check();
      return reply.status(report.status === 'ok' ? 200 : 503).send(report);
    });
    this.server.get('/metrics', async ({ ip, headers }, reply) => {
      try {
        await password.checkBasic(ip, headers.authorization);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (error.status === 401) reply.header('www-authenticate', BASIC_CHALLENGE);
        return reply.status(error.status).send(error.message);
      }
      return reply.type(metrics.registry.contentType).send(await metrics.scrape());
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
