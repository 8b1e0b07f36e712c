import { Injectable } from '@nestjs/common';
import { Database } from '#platform/database';
import { CHANNELS } from '../channels.js';
import { listLiveWorkers } from './sql/list-workers.js';
import { measureBacklog, type Backlog } from './sql/measure-backlog.js';
import { measureRates, type RatesQuery } from './sql/measure-rates.js';
import { sumActivity } from './sql/sum-activity.js';

/** How the whole installation is doing, across accounts. */
@Injectable()
export class Overview {
  constructor(private readonly db: Database) {}

  /** One channel after another: watching takes one connection from the pool, not three. */
  async backlogs(): Promise<Backlog[]> {
    const backlogs = [];
    for (const { name } of CHANNELS) backlogs.push(await measureBacklog(this.db, name));
    return backlogs;
  }

  workers() {
    return listLiveWorkers(this.db);
  }

  rates(query: RatesQuery) {
    return measureRates(this.db, query);
  }

  activity(unit: 'hour' | 'day', count: number, withTestMail = false) {
    return sumActivity(this.db, unit, count, withTestMail);
  }
}
