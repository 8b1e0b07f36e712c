import { BullModule } from '@nestjs/bullmq';
import { Global, Module } from '@nestjs/common';
import { CHANNELS } from './handover/channel.js';
import { Gate } from './keys/gate.js';
import { Idempotency } from './keys/idempotency.js';
import { Jobs } from './queue/jobs.js';
import { RedisLink } from './queue/redis-link.js';
import { RedisModule } from './queue/redis.module.js';
import { Tallies } from './tallies/tallies.js';

@Global()
@Module({
  imports: [
    RedisModule,
    BullModule.forRootAsync({
      imports: [RedisModule],
      inject: [RedisLink],
      useFactory: ({ client }: RedisLink) => ({
        connection: client,
        // Without these a producer cannot start while Redis is down.
        skipWaitingForReady: true,
        skipVersionCheck: true,
        streams: { events: { maxLen: 1000 } },
      }),
    }),
    BullModule.registerQueue(...CHANNELS.map((name) => ({ name }))),
  ],
  providers: [Gate, Idempotency, Jobs, Tallies],
  exports: [RedisModule, Idempotency, Jobs, Tallies],
})
export class IdempotencyModule {}
