import { Worker, type Job } from 'bullmq';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '#platform/database';
import { log } from '#platform/logging';
import { RECONNECT_MS } from '#platform/redis';
import type { JobData } from '../jobs.js';
import type { Dispatcher } from './dispatcher.js';
import { reportOn } from './job-report.js';

const MAX_JOBS_AT_ONCE = 50;
const FAULTS_SHOWN = 10;

/** Takes one channel's BullMQ jobs. Retrying any job is safe, since it claims only rows that are due. */
export class JobProcessor {
  private readonly worker: Worker<JobData>;

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    redisUrl: string,
  ) {
    const {
      spec: { name },
      capacity,
    } = dispatcher.channel;
    this.worker = new Worker<JobData>(name, (job) => this.process(job), {
      connection: { url: redisUrl, retryStrategy: () => RECONNECT_MS },
      autorun: false,
      concurrency: Math.min(capacity.perLane, MAX_JOBS_AT_ONCE),
      skipVersionCheck: true,
      runRetryDelay: 1000,
      // A job whose worker died runs again, and then reports on its rows instead of on the stall.
      maxStalledCount: 1000,
      removeOnComplete: { count: 1000 },
      removeOnFail: { count: 5000 },
    });
    this.worker.on('error', (error) => log.debug({ err: error, channel: name }, 'queue error'));
  }

  /** While this is off, jobs wait in Redis where an operator can see them. */
  takeJobs(taking: boolean): void {
    void (taking ? this.worker.resume() : this.worker.pause(true));
  }

  /** Redis gets a moment to hear that the last jobs ended; being down, it would never answer. */
  async close(): Promise<void> {
    await Promise.race([this.worker.close(), sleep(1000, undefined, { ref: false })]);
  }

  private async process(job: Job<JobData>) {
    const { channel } = this.dispatcher;
    const { accountId, lane, ids, failed: seenFailed } = job.data;
    // BullMQ gives a job one attempt, so only an operator runs it again after it has failed.
    if (seenFailed && job.attemptsMade > 0) await channel.retryFailed?.(seenFailed);
    const leases = await this.dispatcher.handOverIfDue({ accountId, lane }, ids);
    const { counts, faults, failed } = await reportOn(this.db, channel, ids, leases);
    if (faults.length === 0) return counts;
    await job.updateData({ accountId, lane, ids, failed });
    const more = faults.length > FAULTS_SHOWN ? [`and ${faults.length - FAULTS_SHOWN} more`] : [];
    throw new Error([...faults.slice(0, FAULTS_SHOWN), ...more].join('\n'));
  }
}
