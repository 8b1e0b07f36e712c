import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Settings } from '#platform/config';
import { log, nestLogger } from '#platform/logging';
import { ApiModule } from './api.module.js';
import { acceptManyInEachPass, BACKLOG } from './http/accept-many.js';
import { configureHttp, createAdapter } from './http/server.js';

export async function startApi(
  settings: Settings,
): Promise<{ url: string; close(): Promise<void> }> {
  const app = await NestFactory.create<NestFastifyApplication>(
    ApiModule.with(settings),
    createAdapter(settings),
    {
      logger: nestLogger,
      bodyParser: false,
      abortOnError: false,
    },
  );
  await configureHttp(app);
  await app.listen({ port: settings.port, host: settings.host, backlog: BACKLOG });
  const closeCopies = await acceptManyInEachPass(app.getHttpServer());
  const url = await app.getUrl();
  log.info({ url }, 'api ready');
  const close = () => {
    closeCopies();
    return app.close();
  };
  return { url, close };
}
