import type { Queue } from 'bullmq';
import { setTimeout as sleep } from 'node:timers/promises';
import { Grouper } from '#platform/concurrency';
import type { RedisLink } from '#platform/redis';
import type { ChannelSpec, RowAtAttempt } from './channel.js';
import { channelFor } from './test-channels.js';

/** A job only points at rows. The claim in Postgres decides, so a lost or surplus job is harmless. */
export interface JobData {
  accountId: string;
  lane: string;
  ids: string[];
  /** Set when the job fails: what an operator's Retry of it is about. */
  failed?: RowAtAttempt[];
}

// Adding a job costs more than accepting a message. Pausing between adds lets messages share a job.
const PAUSE_BETWEEN_ADDS_MS = { least: 10, most: 50, perMessage: 4 };
/** Jobs are built without a pause, and one commit can hold 500,000 rows. Recovery finds the rest. */
const MAX_JOBS_PER_CALL = 1000;

/** Tells workers, through BullMQ, that rows are ready to be claimed. */
export class Jobs {
  private readonly groupers = new Map<string, Grouper<JobData, never>>();

  constructor(
    private readonly redis: RedisLink,
    readonly queues: Queue<JobData>[],
  ) {
    // RedisLink reports the connection's state once for all of them.
    for (const queue of queues) queue.on('error', () => undefined);
  }

  /** Call only after the rows are committed. It never fails: recovery finds what Redis misses. */
  enqueue(live: ChannelSpec, { accountId, lane }: Omit<JobData, 'ids'>, ids: string[]): void {
    const channel = channelFor(live, accountId);
    let grouper = this.groupers.get(channel.name);
    if (!grouper) {
      grouper = new Grouper((group) => this.add(channel, group));
      this.groupers.set(channel.name, grouper);
    }
    const most = MAX_JOBS_PER_CALL * channel.idsPerJob;
    void grouper.add({ accountId, lane, ids: ids.length > most ? ids.slice(0, most) : ids });
  }

  /** 0 if Redis does not say. */
  async countDelayed(channel: string): Promise<number> {
    const queue = this.queueOf(channel);
    return (queue && (await this.redis.attempt(() => queue.getDelayedCount()))) ?? 0;
  }

  private queueOf(channel: string) {
    return this.queues.find(({ name }) => name === channel);
  }

  private async add({ name, idsPerJob }: ChannelSpec, group: JobData[]): Promise<never[]> {
    const filling = new Map<string, JobData>();
    const jobs: { name: string; data: JobData }[] = [];
    for (const { accountId, lane, ids } of group) {
      for (const id of ids) {
        let data = filling.get(lane);
        if (!data || data.ids.length === idsPerJob) {
          data = { accountId, lane, ids: [] };
          filling.set(lane, data);
          jobs.push({ name, data });
        }
        data.ids.push(id);
      }
    }
    const queue = this.queueOf(name);
    if (queue && jobs.length > 0) await this.redis.attempt(() => queue.addBulk(jobs));
    const { least, most, perMessage } = PAUSE_BETWEEN_ADDS_MS;
    await sleep(Math.min(Math.max(group.length * perMessage, least), most));
    return [];
  }
}
