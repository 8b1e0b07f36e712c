import { DelayedError, Worker, type Job } from 'bullmq';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '#platform/database';
import { log } from '#platform/logging';
import { RECONNECT_MS } from '#platform/redis';
import type { JobData, Jobs } from '../jobs.js';
import type { Dispatcher } from './dispatcher.js';

const MAX_JOBS_AT_ONCE = 50;
const FAULTS_SHOWN = 10;
/** Bounds what waiting rows cost Redis. They go on time without a job, as recovery finds them. */
const MAX_DELAYED_JOBS = 10_000;
/** How long after its rows are due a job looks at them again. It doubles with each look. */
const LOOK_AGAIN_MS = { first: 1000, most: 60_000 };

/** Starts each failed job's reason, and tells it from one of version 0.1.0, which could quote a peer. */
export const REASON_HEADING = 'The reasons are kept in Postgres, and Bull Board shows them.';

const failure = (...lines: string[]) => new Error([REASON_HEADING, ...lines].join('\n'));

/** Takes one channel's BullMQ jobs. Retrying any job is safe, since it claims only rows that are due. */
export class JobProcessor {
  private readonly worker: Worker<JobData>;

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly jobs: Jobs,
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

  /** A job completes only once all its rows have ended well. Until they end, it is a delayed job. */
  private async process(job: Job<JobData>) {
    const { counts, faults, failed, nextDueAt } = await this.run(job).catch((err: unknown) => {
      log.error({ err, channel: job.queueName, jobId: job.id }, 'job interrupted');
      throw failure('The job was interrupted.');
    });
    if (faults.length > 0) {
      await job.updateData({ ...job.data, failed });
      const more = faults.length > FAULTS_SHOWN ? [`and ${faults.length - FAULTS_SHOWN} more`] : [];
      throw failure(...faults.slice(0, FAULTS_SHOWN), ...more);
    }
    if (nextDueAt === undefined) return counts;
    if ((await this.jobs.countDelayed(job.queueName)) >= MAX_DELAYED_JOBS) {
      job.opts.removeOnComplete = true;
      return counts;
    }
    const { first, most } = LOOK_AGAIN_MS;
    const afterMs = Math.min(first * 2 ** (job.attemptsStarted - 1), most);
    await job.moveToDelayed(Math.ceil(Math.max(nextDueAt, Date.now()) + afterMs), job.token);
    throw new DelayedError();
  }

  private async run({ data, attemptsMade }: Job<JobData>) {
    const { channel } = this.dispatcher;
    const { accountId, lane, ids, failed } = data;
    // BullMQ gives a job one attempt, so only an operator runs it again after it has failed.
    if (failed && attemptsMade > 0) await channel.retryFailed?.(failed);
    const leases = await this.dispatcher.handOverIfDue({ accountId, lane }, ids);
    return this.dispatcher.reporter.reportOn(ids, leases);
  }
}
