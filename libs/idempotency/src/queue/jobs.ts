import { getQueueToken } from '@nestjs/bullmq';
import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import { Grouper } from '#common';
import type { ChannelName } from '../handover/channel.js';
import { RedisLink } from './redis-link.js';

/** A job only points at rows. The claim in Postgres decides, so a lost or surplus job is harmless. */
export interface JobData {
  lane: string;
  ids: string[];
}

// A print batch is seconds of work, so each gets a job and workers can share a campaign.
const IDS_PER_JOB: Record<ChannelName, number> = { email: 100, print: 1, webhook: 10 };

// A job costs more than accepting an email. Resting after one lets a stream of them share the next.
const REST_MS = 10;

@Injectable()
export class Jobs {
  readonly queues: Record<ChannelName, Queue<JobData>>;
  private readonly groupers = new Map<ChannelName, Grouper<JobData, never>>();

  constructor(
    private readonly redis: RedisLink,
    @Inject(getQueueToken('email')) email: Queue<JobData>,
    @Inject(getQueueToken('print')) print: Queue<JobData>,
    @Inject(getQueueToken('webhook')) webhook: Queue<JobData>,
  ) {
    this.queues = { email, print, webhook };
    // RedisLink reports the connection's state once for all of them.
    for (const queue of Object.values(this.queues)) queue.on('error', () => undefined);
  }

  /** Call only after the rows are committed. It never fails: recovery finds what Redis misses. */
  enqueue(channel: ChannelName, lane: string, ids: string[]): void {
    let grouper = this.groupers.get(channel);
    if (!grouper) {
      grouper = new Grouper((group) => this.add(channel, group));
      this.groupers.set(channel, grouper);
    }
    void grouper.add({ lane, ids });
  }

  private async add(channel: ChannelName, group: JobData[]): Promise<never[]> {
    const filling = new Map<string, JobData>();
    const jobs: { name: string; data: JobData }[] = [];
    for (const { lane, ids } of group) {
      for (const id of ids) {
        let data = filling.get(lane);
        if (!data || data.ids.length === IDS_PER_JOB[channel]) {
          data = { lane, ids: [] };
          filling.set(lane, data);
          jobs.push({ name: channel, data });
        }
        data.ids.push(id);
      }
    }
    if (jobs.length > 0) await this.redis.attempt(() => this.queues[channel].addBulk(jobs));
    await sleep(REST_MS);
    return [];
  }
}
