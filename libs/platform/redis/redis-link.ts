import {
  Global,
  Injectable,
  Module,
  type OnApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { required, Settings } from '#platform/config';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';

export const RECONNECT_MS = 500;

const CLUSTER_FAULT =
  'REDIS_URL names a Redis Cluster, which is not supported: use a single Redis, with replicas if you like';
const CLUSTER_ERROR = /^(CROSSSLOT|CLUSTERDOWN|MOVED)\b/;

/**
 * A connection that fails fast, because nothing may wait for Redis. Silence closes the socket, and
 * until a new one is ready every command is refused at once: that is the circuit breaker.
 */
@Injectable()
export class RedisLink implements OnModuleInit, OnApplicationShutdown {
  readonly url: string;
  readonly client: Redis;
  /** Why a Redis that answers cannot be used, as of the last `isUp`. */
  fault?: string;

  constructor(settings: Settings) {
    this.url = required(settings.redisUrl, 'REDIS_URL');
    this.client = new Redis(this.url, {
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: 300,
      socketTimeout: 600,
      retryStrategy: () => RECONNECT_MS,
    });

    let reportedDown = false;
    this.client.on('error', (error) => {
      if (!reportedDown) log.warn(`Redis is unreachable, going on without it: ${messageOf(error)}`);
      reportedDown = true;
    });
    this.client.on('ready', () => {
      if (reportedDown) log.info('Redis is back');
      reportedDown = false;
      void this.isUp();
    });
  }

  /** The command's result, or undefined when Redis gave none. */
  async attempt<T>(command: (client: Redis) => Promise<T>): Promise<T | undefined> {
    if (this.client.status !== 'ready') return undefined;
    try {
      return await command(this.client);
    } catch (error) {
      log.debug({ err: error }, 'Redis command failed');
      return undefined;
    }
  }

  /** Names two keys in different slots, as the gate and the queues do, which a cluster refuses. */
  async isUp(): Promise<boolean> {
    const answer = await this.attempt((client) =>
      client.exists('sendonce:probe:a', 'sendonce:probe:b').catch(messageOf),
    );
    const isCluster = CLUSTER_ERROR.test(String(answer));
    if (isCluster && !this.fault) log.error(CLUSTER_FAULT);
    this.fault = isCluster ? CLUSTER_FAULT : undefined;
    return typeof answer === 'number';
  }

  async onModuleInit(): Promise<void> {
    if (this.client.status !== 'ready') {
      const signal = AbortSignal.timeout(1000);
      await once(this.client, 'ready', { signal }).catch(() => undefined);
    }
    await this.isUp();
    if (this.fault) throw new Error(this.fault);
  }

  onApplicationShutdown(): void {
    this.client.disconnect();
  }
}

@Global()
@Module({ providers: [RedisLink], exports: [RedisLink] })
export class RedisModule {}
