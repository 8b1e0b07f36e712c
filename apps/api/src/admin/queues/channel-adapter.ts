import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { Job, Queue } from 'bullmq';
import { isPaused, liveChannelOf, setPaused } from '#handover';
import { Health } from '#monitoring';
import type { Database } from '#platform/database';
import type { RedisLink } from '#platform/redis';
import { describeJobs } from './describe-jobs.js';

type JobCounts = Awaited<ReturnType<BullMQAdapter['getJobCounts']>>;

/** In the form that Bull Board's own error handler reads. */
export const refuse = (why: string) =>
  Promise.reject(Object.assign(new Error(why), { statusCode: 422 }));

/** A channel's queue as Bull Board sees it. The switch is in Postgres, and works without Redis. */
export class ChannelAdapter extends BullMQAdapter {
  private readonly health: Health;
  private isPostgresDown = false;

  constructor(
    private readonly channel: string,
    queue: Queue,
    private readonly db: Database,
    private readonly redis: RedisLink,
  ) {
    super(queue, {
      description: 'A job only points at rows in Postgres: Retry never sends twice.',
    });
    this.health = new Health(db, redis);
  }

  /** Bull Board shows "No queues" if this throws. It asks for the display name afterwards. */
  override async isPaused(): Promise<boolean> {
    this.isPostgresDown = (await this.health.check()).postgres !== 'up';
    return !this.isPostgresDown && isPaused(this.db, this.channel);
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
    const { isRedisDown } = this;
    if (!this.isPostgresDown) return isRedisDown ? `${this.channel} (Redis is down)` : this.channel;
    return `${this.channel} (${isRedisDown ? 'Postgres and Redis are' : 'Postgres is'} down)`;
  }

  override async getJobCounts(): Promise<JobCounts> {
    const none = Object.fromEntries(this.getJobStatuses().map((status) => [status, 0]));
    return (await this.redis.attempt(() => super.getJobCounts())) ?? none;
  }

  override async getJobs(...range: Parameters<BullMQAdapter['getJobs']>) {
    return this.described((await this.redis.attempt(() => super.getJobs(...range))) ?? []);
  }

  override async getJob(id: string) {
    if (this.isRedisDown) return refuse('Redis is down, and jobs are kept there');
    const job = await super.getJob(id);
    return job && (await this.described([job]))[0];
  }

  override async getRedisInfo() {
    return (await this.redis.attempt(() => super.getRedisInfo())) ?? null;
  }

  /** Asked for when Redis gives no INFO. Bull Board's page goes blank on an error in their place. */
  override getDatastoreStats(): ReturnType<BullMQAdapter['getDatastoreStats']> {
    const clients = { connected: 0, blocked: 0 };
    return Promise.resolve({
      backend: 'redis',
      version: 'Redis is down',
      uptime: 0,
      port: 0,
      clients,
    });
  }

  override getGlobalConcurrency(): Promise<null> {
    return Promise.resolve(null);
  }

  override getJobSchedulersCount(): Promise<number> {
    return Promise.resolve(0);
  }

  private get isRedisDown(): boolean {
    return this.redis.client.status !== 'ready';
  }

  private async described(jobs: Job[]) {
    const { postgres } = await this.health.check();
    await describeJobs(postgres === 'up' ? this.db : undefined, jobs);
    return jobs;
  }

  /** A button on a test queue must not stop or start live mail. */
  private flip(paused: boolean): Promise<void> {
    const live = liveChannelOf(this.channel);
    return live === this.channel
      ? setPaused(this.db, live, paused)
      : refuse(`${this.channel} has no switch of its own. It follows ${live}, which is live mail`);
  }
}
