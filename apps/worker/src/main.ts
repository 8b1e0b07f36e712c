import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { Channels } from '#handover';
import type { Settings } from '#platform/config';
import { log, nestLogger } from '#platform/logging';
import { StatusServer } from './status-server.js';
import { WorkerModule } from './worker.module.js';

export async function startWorker(
  settings: Settings,
): Promise<{ url?: string; close(): Promise<void> }> {
  const app = await NestFactory.createApplicationContext(WorkerModule.with(settings), {
    logger: nestLogger,
    abortOnError: false,
  });
  const { url } = app.get(StatusServer);
  log.info({ url }, 'worker ready');
  return {
    url,
    // Hand-overs in flight need every service until they are recorded.
    close: () =>
      app
        .get(Channels)
        .drain()
        .then(() => app.close()),
  };
}
