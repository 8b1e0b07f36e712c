import { BullModule, getQueueToken } from '@nestjs/bullmq';
import { Module, type DynamicModule } from '@nestjs/common';
import type { Queue } from 'bullmq';
import { RedisLink } from '#platform/redis';
import type { ChannelSpec } from './channel.js';
import { Jobs, type JobData } from './jobs.js';
import { Channels } from './worker/channels.js';

const connection = BullModule.forRootAsync({
  inject: [RedisLink],
  useFactory: ({ client }: RedisLink) => ({
    connection: client,
    // Without these a producer cannot start while Redis is down.
    skipWaitingForReady: true,
    skipVersionCheck: true,
    streams: { events: { maxLen: 1000 } },
  }),
});

@Module({})
export class HandoverModule {
  /** One BullMQ queue for each channel, and one for its test channel. */
  static with(live: readonly ChannelSpec[]): DynamicModule {
    const channels = [...live, ...live.flatMap(({ forTests }) => forTests ?? [])];
    const jobs = {
      provide: Jobs,
      inject: [RedisLink, ...channels.map(({ name }) => getQueueToken(name))],
      useFactory: (redis: RedisLink, ...queues: Queue<JobData>[]) => new Jobs(redis, queues),
    };
    return {
      module: HandoverModule,
      global: true,
      imports: [connection, BullModule.registerQueue(...channels.map(({ name }) => ({ name })))],
      providers: [jobs, Channels],
      exports: [Jobs, Channels],
    };
  }
}
