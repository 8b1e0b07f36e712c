import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { Queue } from 'bullmq';
import { isPaused, liveChannelOf, setPaused } from '#handover';
import type { Database } from '#platform/database';
import type { RedisLink } from '#platform/redis';

type JobCounts = Awaited<ReturnType<BullMQAdapter['getJobCounts']>>;

const refuse = (why: string) => Promise.reject(Object.assign(new Error(why), { statusCode: 422 }));

/** A channel's queue as Bull Board sees it. The switch is in Postgres, and works without Redis. */
export class ChannelAdapter extends BullMQAdapter {
  constructor(
    private readonly channel: string,
    queue: Queue,
    private readonly db: Database,
    private readonly redis: RedisLink,
  ) {
    super(queue, {
      description: 'A job only points at rows in Postgres: Retry never sends twice.',
    });
  }

  override isPaused(): Promise<boolean> {
    return isPaused(this.db, this.channel);
  }

  override pause(): Promise<void> {
    return this.flip(true);
  }

  override resume(): Promise<void> {
    return this.flip(false);
  }

  /** BullMQ's own begins by pausing the queue in Redis, and leaves it so when a job is active. */
  override async obliterate(): Promise<void> {
    await this.empty();
    await this.clean('completed', 0);
    await this.clean('failed', 0);
  }

  // Workers also take due rows straight from Postgres, so a limit kept in Redis would not hold.
  override get supportsGlobalRateLimit(): boolean {
    return false;
  }

  override setGlobalConcurrency(): Promise<void> {
    return refuse('Concurrency is set on the workers, by SMTP_CONNECTIONS');
  }

  override getDisplayName(): string {
    return this.redis.client.status === 'ready' ? this.channel : `${this.channel} (Redis is down)`;
  }

  override async getJobCounts(): Promise<JobCounts> {
    const none = Object.fromEntries(this.getJobStatuses().map((status) => [status, 0]));
    return (await this.redis.attempt(() => super.getJobCounts())) ?? none;
  }

  override async getJobs(...range: Parameters<BullMQAdapter['getJobs']>) {
    return (await this.redis.attempt(() => super.getJobs(...range))) ?? [];
  }

  override getGlobalConcurrency(): Promise<null> {
    return Promise.resolve(null);
  }

  override getJobSchedulersCount(): Promise<number> {
    return Promise.resolve(0);
  }

  /** A button on a test queue must not stop or start live mail. */
  private flip(paused: boolean): Promise<void> {
    const live = liveChannelOf(this.channel);
    return live === this.channel
      ? setPaused(this.db, live, paused)
      : refuse(`${this.channel} has no switch of its own. It follows ${live}, which is live mail`);
  }
}
